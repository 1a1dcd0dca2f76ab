#include "capture.h"

#include "engine/base/numbers.h"

#define ROWS_A_TASK 8 /* of blocks */

typedef struct {
    const FabImage *image;
    FabCapture *capture;
} Job;

FabBox fab_region_in(const FabImage *image, FabBox region)
{
    FabBox box = {CLAMP(region.x, 0, image->width), CLAMP(region.y, 0, image->height)};

    box.width = MIN(region.width > 0 ? region.width : G_MAXINT, image->width - box.x);
    box.height = MIN(region.height > 0 ? region.height : G_MAXINT, image->height - box.y);
    return box;
}

/* Returns how many bytes it takes. */
static gsize place(FabCapture *capture, int width, int height, FabPool *pool)
{
    const int columns = fab_divide_up(capture->region.width, FAB_BLOCK);
    const int rows = fab_divide_up(capture->region.height, FAB_BLOCK);
    const gsize luma_floats = ((gsize)width * height + 1) / 2;
    const gsize floats = luma_floats + 2 * (gsize)columns * rows;

    capture->loan = fab_pool_borrow(pool);
    float *memory = fab_scratch_floats(&capture->loan.scratch, floats);
    capture->luma = (FabImage){width,
                               height,
                               FAB_COLOUR_GREY,
                               G_BYTE_ORDER == G_LITTLE_ENDIAN ? FAB_DEPTH_16_LE : FAB_DEPTH_16_BE,
                               {{(guint8 *)memory, 2 * (gssize)width, 2}}};
    memory += luma_floats;
    for (int k = 0; k < 2; k++)
        capture->chroma[k] = fab_map_take(&memory, columns, rows);
    return floats * sizeof(float);
}

static void copy_rows(gpointer data, int task, int worker)
{
    const Job *job = data;
    const int end = MIN((task + 1) * ROWS_A_TASK, job->capture->chroma->height);
    gboolean colour = FALSE;

    for (int row = task * ROWS_A_TASK; row < end; row++)
        colour |= FAB_CPU_PICK(fab_capture_rows)->copy(job->image, job->capture, row);
    if (colour)
        g_atomic_int_set(&job->capture->colour, TRUE);
}

FabCapture *fab_capture_new(const FabImage *image, FabBox region, FabPool *pool,
                            FabWorkers *workers)
{
    FabCapture *capture = g_atomic_rc_box_new0(FabCapture);
    FabImage stated = *image;

    capture->bits = stated.bits = fab_image_bits(image);
    capture->region = region;
    capture->unit = image->depth == FAB_DEPTH_8 ? 256 : 1;
    place(capture, image->width, image->height, pool);
    fab_workers_run(workers, fab_divide_up(capture->chroma->height, ROWS_A_TASK), copy_rows,
                    &(Job){&stated, capture});
    return capture;
}

FabCapture *fab_capture_darkened(const FabCapture *capture, const FabBox *boxes, const float *gains,
                                 int count)
{
    FabCapture *copy = g_atomic_rc_box_dup(sizeof *capture, (gpointer)capture);
    const gsize size = place(copy, copy->luma.width, copy->luma.height, capture->loan.pool);

    memcpy(copy->loan.scratch.data, capture->loan.scratch.data, size);
    for (int i = 0; i < count; i++)
        for (int y = boxes[i].y; y < boxes[i].y + boxes[i].height; y++) {
            guint16 *row = fab_capture_at(copy, boxes[i].x, y);
            for (int x = 0; x < boxes[i].width; x++)
                row[x] = (guint16)((float)row[x] * gains[i]);
        }
    return copy;
}

FabCapture *fab_capture_ref(FabCapture *capture)
{
    return g_atomic_rc_box_acquire(capture);
}

static void clear(gpointer data)
{
    fab_loan_return(&((FabCapture *)data)->loan);
}

void fab_capture_unref(FabCapture *capture)
{
    g_atomic_rc_box_release_full(capture, clear);
}
