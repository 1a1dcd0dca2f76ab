/* Labelled squares of cloth, ready for the network. */
#pragma once

#include "engine/base/random.h"
#include "engine/detect/features/flat-field.h"
#include "engine/network/layers.h"

#define FAB_CROP 192
#define FAB_CROP_BLOCKS (FAB_CROP / FAB_LEVEL_SCALE(FAB_FINE))
#define FAB_NOT_CLOTH (-1.0F)

/* Crops come in pairs of one cloth, since inspection judges flawed cloth by clean cloth. */
enum {
    FAB_CLEAN,
    FAB_FLAWED,
    FAB_PAIR
};

typedef struct {
    float pixels[FAB_CROP][FAB_CROP];
    /* The share of each fine block that is defective, or FAB_NOT_CLOTH. */
    float truth[FAB_CROP_BLOCKS][FAB_CROP_BLOCKS];
} FabCrop;

/* `cover` is how far each pixel is inside a flaw. Some crops get a cloth's or a frame's edge.
 * `memory` is NULL for plain cloth. */
void fab_crop_prepare(FabCrop *crop, const FabImage *image, const FabMemory *memory,
                      const float *cover, int cover_stride, FabRandom *random);

void fab_crop_weave(FabCrop pair[FAB_PAIR], FabRandom *random);

/* One of the square's eight turns and mirror images. */
void fab_crop_turn(const FabCrop *crop, int turn, FabCrop *turned);
