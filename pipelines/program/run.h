/* The two halves of `fabric-inspect run`. Each returns an exit status. */
#pragma once

#include "cli/settings.h"
#include "engine/log/tally.h"
#include "media/source.h"

#define FAB_LOG_NAME "frames.jsonl"

typedef struct {
    FabSettings *settings;
    char **operands;
    gboolean overwrite;
    gboolean annotate;

    gboolean maps; /* for stills */

    /* For streams. */
    char *roll;
    char **properties; /* NAME=VALUE, for the bin; or NULL */
    double mm_per_pixel, mm_per_row;
    double limit; /* points per 100 square yards */
    gboolean line_scan, view;
    int recording_cap; /* megabytes; 0: none */
    FabSourceOptions *source;
} FabRunOptions;

/* Prints the line that ends a run; `things` is "Images" or "Frames". */
void fab_summarise(const char *things, const FabTally *tally, const char *folder);

int fab_run_stills(const FabRunOptions *options, GPtrArray *paths, const char *folder);
int fab_run_stream(const FabRunOptions *options, const FabStreamInput *input, const char *folder);
