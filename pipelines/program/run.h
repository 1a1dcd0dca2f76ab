/* The two halves of `fabric-inspect run`. Each returns an exit status. */
#pragma once

#include "engine/log/tally.h"
#include "line/mqtt.h"
#include "runner/options.h"

#define FAB_LOG_NAME "frames.jsonl"

typedef struct {
    FabRunOptions *options;
    char **operands;
    gboolean overwrite;
    gboolean maps; /* for stills */
    FabMqtt *mqtt; /* for streams; or NULL */
} FabRun;

/* Prints the line that ends a run; `things` is "Images" or "Frames". */
void fab_summarise(const char *things, const FabTally *tally, const char *folder);

int fab_run_stills(const FabRun *command, GPtrArray *paths, const char *folder);
int fab_run_stream(const FabRun *command, const FabStreamInput *input, const char *folder);
