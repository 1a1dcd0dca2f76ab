/* The results in the forms that other software reads. */
#include "rig.h"

#if GST_CHECK_VERSION(1, 26, 0) && defined(FAB_HAVE_ANALYTICS)
#include <gst/analytics/analytics.h>
#define HAVE_MASKS
#endif

#define ANALYSED HOLED " num-buffers=2 ! " SIZE " ! fabricinspect"

static GstVideoRegionOfInterestMeta *region_of(GstBuffer *buffer)
{
    fail_unless_equals_int(
        gst_buffer_get_n_meta(buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1);
    return (GstVideoRegionOfInterestMeta *)gst_buffer_get_meta(
        buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
}

GST_START_TEST(a_region_of_interest_has_a_detection)
{
    g_autoptr(Outcome) outcome = run(ANALYSED);
    const FabBox *box = &findings_at(outcome, 1)->defects->box;
    GstVideoRegionOfInterestMeta *region = region_of(buffer_at(outcome, 1));
    double x_min = 0;
    double y_max = 0;
    double confidence = 0;

    fail_unless_equals_int(region->x, box->x);
    fail_unless_equals_int(region->h, box->height);
    fail_unless(gst_structure_get(gst_video_region_of_interest_meta_get_param(region, "detection"),
                                  "x_min", G_TYPE_DOUBLE, &x_min, "y_max", G_TYPE_DOUBLE, &y_max,
                                  "confidence", G_TYPE_DOUBLE, &confidence, NULL));
    fail_unless_equals_float(x_min * WIDTH, box->x);
    fail_unless_equals_float(y_max * HEIGHT, box->y + box->height);
    fail_unless(confidence > 0.5 && confidence < 1);
}
GST_END_TEST

GST_START_TEST(a_second_threshold_replaces_the_regions)
{
    g_autoptr(Outcome) outcome = run(ANALYSED " overlay=false ! optthreshold sensitivity=0.9");

    fail_unless_equals_int(region_of(buffer_at(outcome, 1))->x,
                           findings_at(outcome, 1)->defects->box.x);
}
GST_END_TEST

static const struct {
    const char *elements;
    int x, y;
    gboolean may_be_lost;
} moves[] = {
    {"queue ! videoconvert ! video/x-raw,format=BGR", HOLE_X, HOLE_Y},
    {"videoscale ! video/x-raw,width=1024,height=768", 4 * HOLE_X, 4 * HOLE_Y},
    {"videoflip video-direction=vert", HOLE_X, HEIGHT - HOLE_Y, !GST_CHECK_VERSION(1, 28, 0)},
    {"videocrop left=40", HOLE_X - 40, HOLE_Y, !GST_CHECK_VERSION(1, 28, 0)},
};

GST_START_TEST(the_custom_meta_is_never_in_the_wrong_place)
{
    g_autoptr(Outcome) outcome = run(ANALYSED " ! %s", moves[__i__].elements);
    GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer_at(outcome, 1), "FabricInspectMeta");
    FabDefect defect = {0};

    if (!meta) {
        fail_unless(moves[__i__].may_be_lost);
        return;
    }
    const GValue *defects = gst_structure_get_value(gst_custom_meta_get_structure(meta), "defects");
    fail_unless_equals_int(gst_value_array_get_size(defects), 1);
    gst_structure_get(gst_value_get_structure(gst_value_array_get_value(defects, 0)), "x",
                      G_TYPE_INT, &defect.box.x, "y", G_TYPE_INT, &defect.box.y, "width",
                      G_TYPE_INT, &defect.box.width, "height", G_TYPE_INT, &defect.box.height,
                      NULL);
    fail_unless(finds_at(&(FabFindings){.defect_count = 1, .defects = &defect}, moves[__i__].x,
                         moves[__i__].y));
}
GST_END_TEST

#ifdef HAVE_MASKS
GST_START_TEST(analytics_meta_has_the_detection_and_its_mask)
{
    g_autoptr(Outcome) outcome = run(ANALYSED);
    const FabDefect *defect = findings_at(outcome, 1)->defects;
    GstAnalyticsRelationMeta *relations =
        gst_buffer_get_analytics_relation_meta(buffer_at(outcome, 1));
    GstAnalyticsODMtd detection;
    GstAnalyticsSegmentationMtd segment;
    FabBox box;
    guint width = 0;
    guint height = 0;

    fail_unless(gst_analytics_relation_meta_get_od_mtd(
        relations, region_of(buffer_at(outcome, 1))->id, &detection));
    gst_analytics_od_mtd_get_location(&detection, &box.x, &box.y, &box.width, &box.height, NULL);
    fail_unless(memcmp(&box, &defect->box, sizeof box) == 0);

    fail_unless(gst_analytics_relation_meta_get_direct_related(
        relations, detection.id, GST_ANALYTICS_REL_TYPE_RELATE_TO,
        gst_analytics_segmentation_mtd_get_mtd_type(), NULL, &segment));
    g_autoptr(GstBuffer) mask =
        gst_analytics_segmentation_mtd_get_mask(&segment, &box.x, &box.y, &width, &height);
    fail_unless_equals_int(box.x, defect->box.x);
    fail_unless(gst_buffer_memcmp(mask, 0, defect->mask, (gsize)width * height) == 0);
}
GST_END_TEST
#endif

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_region_of_interest_has_a_detection);
    tcase_add_test(tests, a_second_threshold_replaces_the_regions);
    tcase_add_loop_test(tests, the_custom_meta_is_never_in_the_wrong_place, 0, G_N_ELEMENTS(moves));
#ifdef HAVE_MASKS
    tcase_add_test(tests, analytics_meta_has_the_detection_and_its_mask);
#endif
}
