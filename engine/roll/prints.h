/* Tells when a camera sends a frame again. A sensor's noise makes every new one differ. */
#pragma once

#include "../base/image.h"

#define FAB_FRAMES_REMEMBERED 16 /* more than the buffers that a driver may play round */

/* Starts as zeros. */
typedef struct {
    guint64 prints[FAB_FRAMES_REMEMBERED];
    guint64 frames;
} FabFramePrints;

/* How many frames ago the same picture came, or 0. */
int fab_frame_prints_add(FabFramePrints *prints, const FabImage *image, FabBox cloth);
