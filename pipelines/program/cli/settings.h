/* The options that `learn`, `run` and `eval` share, and the engine's settings made from them. */
#pragma once

#include "engine/detect/inspector.h"

typedef struct {
    char *recipe_path, *model_path, *region_text;
    int block_size; /* 0 unless the user gave one */
    FabInspectorSettings engine;
    GOptionEntry options[10]; /* for FabSyntax.more_options */
} FabSettings;

typedef enum {
    FAB_SETTINGS_FOR_LEARNING,
    FAB_SETTINGS_FOR_JUDGING,
} FabSettingsUse;

FabSettings *fab_settings_new(FabSettingsUse use);
void fab_settings_free(FabSettings *settings);

/* Call once the options are parsed: checks them, and loads the recipe and the model. Returns an
 * exit status, having told the user of any fault. */
int fab_settings_load(FabSettings *settings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabSettings, fab_settings_free)
