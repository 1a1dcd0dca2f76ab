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

/* On a busy print, one of many false defects would be on the mark by chance. So it must be the
 * strongest, and leave most of the frame out. */
static gboolean has_found(const FabFindings *findings, int x, int y)
{
    const FabDefect *strongest = NULL;

    for (int i = 0; i < findings->defect_count; i++)
        if (!strongest || findings->defects[i].score > strongest->score)
            strongest = &findings->defects[i];
    if (!strongest)
        return FALSE;
    FabBox box = strongest->box;
    return box.x <= x && x < box.x + box.width && box.y <= y && y < box.y + box.height &&
           box.width * box.height < SIDE * SIDE / 2;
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
        int y = MARK_ROW - n * TRAVEL;
        gboolean whole = y >= RADIUS && y <= SIDE - RADIUS;
        gboolean clean = y <= -RADIUS || y >= SIDE + RADIUS;

        trial->marked += whole;
        trial->found += whole && has_found(findings, print.mark.x, y);
        trial->clean += clean;
        trial->alarms +=
            clean && (findings->defect_count > 0 || findings->verdict != FAB_VERDICT_INSPECTED);
    }
    gst_harness_teardown(harness);
}
