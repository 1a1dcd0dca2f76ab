/* Turns rows of any pixel format into floats. */
#pragma once

#include "cpu.h"
#include "image.h"

typedef struct {
    void (*read_luma)(const FabImage *image, int x, int y, int count, float *luma);
    /* x, y and count are in the channel's own, possibly subsampled, pixels. */
    void (*read_channel)(const FabImage *image, int channel, int x, int y, int count, float *out);
} FabImageRows;

FAB_CPU_DECLARE(FabImageRows, fab_image_rows);
