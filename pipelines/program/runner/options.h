/* How streams are inspected: the options that `run` and `station` share. */
#pragma once

#include "cli/settings.h"
#include "media/source.h"

typedef struct {
    FabSettings *settings;
    FabSourceOptions *source;
    char *roll;
    char **properties; /* NAME=VALUE, for the bin; or NULL */
    double mm_per_pixel, mm_per_row;
    double limit; /* points per 100 square yards */
    gboolean line_scan, view, annotate;
    int recording_cap; /* megabytes; 0: none */
    char *mqtt;

    GOptionEntry options[11]; /* for FabSyntax.more_options */
} FabRunOptions;

FabRunOptions *fab_run_options_new(void);
void fab_run_options_free(FabRunOptions *options);

/* As fab_settings_load(), which it calls. */
int fab_run_options_load(FabRunOptions *run);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabRunOptions, fab_run_options_free)
