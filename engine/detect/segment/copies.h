/* What a piece of cloth would look like if it were sound. Cloth repeats, so the pieces nearby
 * whose surroundings match this one's show it. */
#pragma once

#include "engine/base/cpu.h"
#include "engine/base/image.h"

#define FAB_COPIES_REACH 40 /* pixels searched each way */
#define FAB_COPIES_SLACK 96 /* floats that may be read past the end of `luma` */

typedef struct {
    int width, height;
    const float *luma;
    const guint8 *suspect; /* non-zero where the cloth may be faulty */
} FabWindow;

typedef struct {
    /* Sets the pixels of `tile` in `differences`, which is laid out like the window, to their
     * brightness less that of sound cloth. FALSE if too little sound cloth is in reach. */
    gboolean (*compare)(const FabWindow *window, FabBox tile, float *differences);
} FabCopiesKernel;

FAB_CPU_DECLARE(FabCopiesKernel, fab_copies_kernel);
