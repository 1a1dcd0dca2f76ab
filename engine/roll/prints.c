#include "prints.h"

#define RUNS 16
#define RUN 64 /* pixels */

static guint64 print_of(const FabImage *image, FabBox cloth)
{
    const int count = MIN(RUN, cloth.width);
    guint64 print = 1;
    float luma[RUN];

    for (int run = 0; run < RUNS; run++) {
        fab_image_read_luma(image, cloth.x + run * 7 % RUNS * (cloth.width - count) / RUNS,
                            cloth.y + run * cloth.height / RUNS, count, luma);
        for (int i = 0; i < count; i++)
            print = (print ^ (guint64)luma[i]) * 0x100000001B3;
    }
    return print;
}

int fab_frame_prints_add(FabFramePrints *prints, const FabImage *image, FabBox cloth)
{
    const guint64 print = print_of(image, cloth);
    int ago = 0;

    for (guint64 i = MIN(prints->frames, FAB_FRAMES_REMEMBERED); i > 0; i--)
        if (prints->prints[(prints->frames - i) % FAB_FRAMES_REMEMBERED] == print)
            ago = (int)i;
    prints->prints[prints->frames++ % FAB_FRAMES_REMEMBERED] = print;
    return ago;
}
