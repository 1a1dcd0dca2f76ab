/* The `fabricinspect` bin and the recorder, fed from the caller's own thread. */
#pragma once

#include "engine/log/tally.h"
#include "options.h"

typedef struct {
    const FabRunOptions *options;
    const char *log;
    char **properties;     /* NAME=VALUE, set after those of the options; or NULL */
    const char *recording; /* its path, less the extension; or NULL */
    guint64 recording_cap; /* bytes; 0: none */
    gboolean live;

    /* Either may be NULL. They hear the bus's element messages and the tracker's records, on the
     * thread that calls the functions below. */
    void (*hear_message)(GstMessage *message, gpointer data);
    void (*hear_record)(const char *json, gpointer data);
    gpointer data;
} FabChainPlan;

typedef struct FabChain FabChain;

/* Whether the bin takes each NAME=VALUE. */
gboolean fab_chain_check_properties(char **assignments, GError **error);

/* A bin with the options' settings, to read them from. */
GstElement *fab_chain_configured(const FabRunOptions *options);

FabChain *fab_chain_new(const FabChainPlan *plan, GError **error);
void fab_chain_free(FabChain *chain);

/* Returns once the frame is in the log. Notices and alarms go to standard error. */
gboolean fab_chain_inspect(FabChain *chain, GstSample *sample, GError **error);

/* The last frame, with its findings; or NULL. */
GstSample *fab_chain_last_frame(FabChain *chain);

/* Adds a line to the log, with this `record` and `detail`. */
void fab_chain_log(FabChain *chain, const char *record, const char *detail);

/* Sets each NAME=VALUE, from the next frame on. */
void fab_chain_set(FabChain *chain, char **assignments);

/* Ends the roll at the next frame. */
void fab_chain_next_roll(FabChain *chain);

/* Completes the log and the recording. */
gboolean fab_chain_finish(FabChain *chain, GError **error);

/* The file that the log is going to now. */
char *fab_chain_current_log(FabChain *chain);

FabTally fab_chain_tally(FabChain *chain);

/* An alarm's message as a sentence that says what and where. */
char *fab_alarm_describe(const GstStructure *fields);
