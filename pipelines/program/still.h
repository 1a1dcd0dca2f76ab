/* Takes one still after another through the engine. One caller at a time. */
#pragma once

#include "elements/inspect/overlay/painter.h"
#include "picture.h"
#include "settings.h"

typedef struct {
    FabExtractor *extractor;
    FabDecomposer *decomposer;
    FabSegmenter *segmenter;
    FabPainter *painter;

    /* The last still's, as far as it got. */
    FabPicture *picture;
    FabFeatures *features;
    FabSaliency *saliency;
    FabFindings *findings;
    GError *error; /* names the file */
} FabStill;

/* A FabStill starts as zeros. This releases it, and leaves zeros. */
void fab_still_clear(FabStill *still);

/* Stops at the features. */
gboolean fab_still_extract(FabStill *still, const char *path, const FabSettings *settings,
                           int threads);
gboolean fab_still_inspect(FabStill *still, const char *path, const FabSettings *settings,
                           int threads);

/* Of an inspected still: each pixel's score s as 65535 s / (1 + s), which never saturates and puts
 * the threshold at mid-grey; and its defects in white on black. */
FabPicture *fab_still_map(const FabStill *still);
FabPicture *fab_still_mask(const FabStill *still);

/* The picture in 8-bit colour, with what `defectoverlay` draws. */
FabPicture *fab_still_annotate(const FabStill *still);
