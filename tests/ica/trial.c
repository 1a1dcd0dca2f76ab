#include "trial.h"

#include "elements/meta/meta.h"
#include "rig.h"

#define DETECTOR "mcnnfeatures ! lrdsaliency ! optthreshold"

enum {
    SIDE = 256,
    TRAVEL = 48, /* rows a frame */
    FRAMES = 24,
    RADIUS = 12,
    MARK_ROW = 18 * TRAVEL
};

static gboolean is_on(const FabBox *box, int x, int y)
{
    return box->x < x + RADIUS && box->x + box->width > x - RADIUS && box->y < y + RADIUS &&
           box->y + box->height > y - RADIUS && box->width < SIDE / 2 && box->height < SIDE / 2;
}

void trial_run(Trial *trial, gboolean separated, guint32 seed, int inks, const float *absorbs)
{
    GstHarness *harness = rig_new(separated ? "icaseparate ! " DETECTOR : DETECTOR);
    Print print = {seed, SIDE, SIDE, inks, .light = 1, .mark = {100, MARK_ROW, RADIUS}};

    memcpy(print.mark.absorbs, absorbs, sizeof print.mark.absorbs);
    rig_set_format(harness, "RGB", SIDE, SIDE);
    for (int n = 0; n < FRAMES; n++) {
        g_autoptr(GstBuffer) frame =
            gst_harness_push_and_pull(harness, rig_frame(&print, n * TRAVEL, "RGB", n));
        const FabFindings *findings = fab_buffer_get_findings(frame);
        int y = MARK_ROW - n * TRAVEL, hits = 0;
        gboolean whole = y >= RADIUS && y <= SIDE - RADIUS;
        gboolean clean = y <= -RADIUS || y >= SIDE + RADIUS;

        for (int i = 0; i < findings->defect_count; i++)
            hits += is_on(&findings->defects[i].box, print.mark.x, y);
        trial->marked += whole;
        trial->found += whole && hits > 0;
        trial->clean += clean;
        trial->alarms +=
            clean && (findings->defect_count > 0 || findings->verdict != FAB_VERDICT_INSPECTED);
    }
    gst_harness_teardown(harness);
}
