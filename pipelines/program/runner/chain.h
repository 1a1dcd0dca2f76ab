/* The `fabricinspect` bin and the recorder, fed from the caller's own thread. */
#pragma once

#include "run.h"

typedef struct FabChain FabChain;

/* Whether the bin takes each NAME=VALUE of --set. */
gboolean fab_chain_check_properties(char **assignments, GError **error);

/* The log and the recording go in `folder`. */
FabChain *fab_chain_new(const FabRunOptions *options, const char *folder, gboolean live,
                        GError **error);
void fab_chain_free(FabChain *chain);

/* Returns once the frame is in the log. Notices and alarms go to standard error. */
gboolean fab_chain_inspect(FabChain *chain, GstSample *sample, GError **error);

/* Adds a line to the log; `json` is one object with no "frame" key. */
void fab_chain_log(FabChain *chain, const char *json);

/* Ends the roll at the next frame. */
void fab_chain_next_roll(FabChain *chain);

/* Completes the log and the recording. */
gboolean fab_chain_finish(FabChain *chain, GError **error);

/* The file that the log is going to now. */
char *fab_chain_current_log(FabChain *chain);

FabTally fab_chain_tally(FabChain *chain);
