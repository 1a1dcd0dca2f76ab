#include "snapshot.h"

#include <turbojpeg.h>

#define MIN_SIDE 64
#define MAX_SIDE 128
#define MARGIN 16
/* Shrunk further, a broken pick would vanish. A larger defect is shown by its middle. */
#define MAX_SHRINK 4
#define QUALITY 70

/* Widens one side of the box, and keeps it inside the frame. */
static void frame_side(int *start, int *size, int shrink, int limit)
{
    int wanted = MIN(CLAMP(*size + 2 * MARGIN, MIN_SIDE * shrink, MAX_SIDE * shrink), limit);
    *start = CLAMP(*start + (*size - wanted) / 2, 0, limit - wanted);
    *size = wanted;
}

char *fab_snapshot_take(const FabImage *image, FabBox box)
{
    int shrink = MIN((MAX(box.width, box.height) + 2 * MARGIN - 1) / MAX_SIDE + 1, MAX_SHRINK);
    shrink = MIN(shrink, 1 + MIN(box.width, box.height) / 8);
    frame_side(&box.x, &box.width, shrink, image->width);
    frame_side(&box.y, &box.height, shrink, image->height);
    int width = box.width / shrink, height = box.height / shrink;

    g_autofree float *sums = g_new0(float, width *height);
    float row[MAX_SIDE * MAX_SHRINK];
    for (int y = 0; y < height * shrink; y++) {
        fab_image_read_luma(image, box.x, box.y + y, width * shrink, row);
        for (int i = 0; i < shrink; i++)
            for (int x = 0; x < width; x++)
                sums[y / shrink * width + x] += row[x * shrink + i];
    }
    float total = 1;
#pragma omp simd reduction(+ : total)
    for (int i = 0; i < width * height; i++)
        total += sums[i];

    /* The cloth comes out mid-grey, whatever the light and however many bits are filled. */
    float gain = 128.0F * width * height / total;
    guint8 pixels[MAX_SIDE * MAX_SIDE];
    for (int i = 0; i < width * height; i++)
        pixels[i] = (guint8)MIN(sums[i] * gain, 255);

    unsigned char *jpeg = NULL;
    unsigned long size = 0;
    tjhandle encoder = tjInitCompress();
    int status = tjCompress2(encoder, pixels, width, width, height, TJPF_GRAY, &jpeg, &size,
                             TJSAMP_GRAY, QUALITY, 0);
    char *text = status == 0 ? g_base64_encode(jpeg, size) : NULL;
    tjFree(jpeg);
    tjDestroy(encoder);
    return text;
}
