/* The engine's own copy of a frame's region. It has one form whatever the camera's, so that a
 * recipe learnt from RGB stills serves a YUV stream, and it can be looked at again later. */
#pragma once

#include "engine/base/image.h"
#include "engine/base/pool.h"
#include "engine/base/workers.h"
#include "engine/detect/map.h"

/* It never changes once made. */
typedef struct {
    /* BT.601 brightness in 16 bits, with black at 0. It has the frame's size, and only the region
     * may be read. */
    FabImage luma;
    FabBox region;
    int bits;         /* of the camera */
    float unit;       /* of the luma, for one of the camera's grey levels */
    gboolean colour;  /* FALSE if every pixel is grey */
    FabMap chroma[2]; /* Cb and Cr of each block from the region's corner, in the luma's units */
    FabLoan loan;
} FabCapture;

/* The part of the frame that an extractor's `region` setting names. */
FabBox fab_region_in(const FabImage *image, FabBox region);

/* `region` lies within the frame. */
FabCapture *fab_capture_new(const FabImage *image, FabBox region, FabPool *pool,
                            FabWorkers *workers);
/* With the brightness in each box multiplied by its gain. */
FabCapture *fab_capture_darkened(const FabCapture *capture, const FabBox *boxes, const float *gains,
                                 int count);
FabCapture *fab_capture_ref(FabCapture *capture);
void fab_capture_unref(FabCapture *capture);

static inline guint16 *fab_capture_at(const FabCapture *capture, int x, int y)
{
    return (guint16 *)capture->loan.scratch.data + (gsize)y * capture->luma.width + x;
}

typedef struct {
    /* Fills one row of blocks. The image states its bits. Returns whether any has colour. */
    gboolean (*copy)(const FabImage *image, const FabCapture *capture, int row);
} FabCaptureRows;

FAB_CPU_DECLARE(FabCaptureRows, fab_capture_rows);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabCapture, fab_capture_unref)
