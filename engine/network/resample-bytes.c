#include "resample.h"
#include "rounding.h"

#define COLUMNS FAB_ROUNDED_COLUMNS

static void shrink(const FabRaster *in, int y, guint8 *restrict out)
{
    const guint8 *restrict rows = fab_raster_at(in, 0, y * FAB_SHRINK);
    const gssize stride = in->stride, width = in->width / FAB_SHRINK;

    for (gssize x = 0; x < width; x++) {
        guint32 halves = 0; /* the sums of the even pixels, and of the odd ones */
        for (int row = 0; row < FAB_SHRINK; row++) {
            guint32 four = 0;
            memcpy(&four, rows + row * stride + FAB_SHRINK * x, sizeof four);
            halves += (four & 0xff00ff) + (four >> 8 & 0xff00ff);
        }
        const guint32 sum = (halves & 0xffff) + (halves >> 16);
        out[x] = (guint8)((sum + 7 + (sum >> 4 & 1)) >> 4); /* a half goes to the even side */
    }
}

static void max_pool(const FabRaster *in, int y, guint8 *restrict out)
{
    const gssize size = in->size, stride = in->stride;
    const guint8 *restrict from = fab_raster_at(in, 0, 2 * y);

    for (int x = in->width / 2; x > 0; x--, from += size)
        for (int first = 0; first < size; first += COLUMNS, from += COLUMNS, out += COLUMNS)
#pragma omp simd
            for (int c = 0; c < COLUMNS; c++)
                out[c] = MAX(MAX(from[c], from[size + c]),
                             MAX(from[stride + c], from[stride + size + c]));
}

typedef gint16 Addends
    [[gnu::vector_size(COLUMNS * sizeof(gint16)), gnu::aligned(2), gnu::may_alias]];

/* A quarter of the way, in a form that cannot overflow. */
#define TOWARDS(near, far) ((near) - ((near) >> 2) + ((far) >> 2))

static void enlarge(const FabRaster *in, int y, gint16 *out)
{
    const gssize blocks = in->size / (gssize)sizeof(Addends), end = in->width * blocks;
    const Addends *near = (const Addends *)fab_raster_at(in, 0, y / 2);
    const Addends *far =
        (const Addends *)fab_raster_at(in, 0, fab_enlarge_neighbour(y, in->height));
    Addends *to = (Addends *)out;

    for (gssize c = 0; c < blocks; c++) {
        Addends left = to[c] = TOWARDS(near[c], far[c]);
        for (gssize x = blocks; x < end; x += blocks) {
            const Addends right = TOWARDS(near[x + c], far[x + c]);
            to[2 * x - blocks + c] = TOWARDS(left, right);
            to[2 * x + c] = TOWARDS(right, left);
            left = right;
        }
        to[2 * end - blocks + c] = left;
    }
}

const FabByteResamplers FAB_CPU_NAME(fab_byte_resamplers) = {shrink, max_pool, enlarge};
