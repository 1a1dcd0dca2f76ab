/* Takes one still after another through the engine. One caller at a time. */
#pragma once

#include "cli/settings.h"
#include "media/picture.h"

typedef struct {
    FabInspector *inspector;

    /* The last still's, as far as it got. */
    FabPicture *picture;
    FabFeatures *features;
    FabSaliency *saliency;
    FabFindings *findings;
    GError *error; /* names the file */
} FabStill;

/* A FabStill starts as zeros. This releases it, and leaves zeros. */
void fab_still_clear(FabStill *still);

typedef enum {
    FAB_STILL_FEATURES,
    FAB_STILL_FINDINGS,
} FabStillGoal;

gboolean fab_still_run(FabStill *still, const char *path, FabStillGoal goal,
                       const FabSettings *settings, int threads);

/* Of an inspected still: each pixel's score s as 65535 s / (1 + s), which never saturates and puts
 * the threshold at mid-grey; its defects in white on black; and the picture with them drawn. */
FabPicture *fab_still_map(const FabStill *still);
FabPicture *fab_still_mask(const FabStill *still);
FabPicture *fab_still_annotate(const FabStill *still);
