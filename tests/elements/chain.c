/* mcnnfeatures ! lrdsaliency ! optthreshold: what it finds, and what it says. */
#include "rig.h"

GST_START_TEST(finds_planted_flaws_where_they_are)
{
    const int speed = 24;
    const FabBox flaws[] = {{40, 260, 12, 12},
                            {190, 330, 14, 14},
                            {120, 420, 6, 70},
                            {60, 560, 110, 6},
                            {170, 640, 36, 36}};
    g_autoptr(Outcome) outcome =
        run(CLOTH " num-buffers=26 speed=%d flaws=\"spot:40,260,12,12; hole:190,330,14,14; "
                  "warp:120,420,6,70; weft:60,560,110,6; stain:170,640,36,36\" ! " SIZE " ! " CHAIN,
            speed);

    fail_unless_equals_int(findings_at(outcome, 0)->defect_count, 0);
    for (guint i = 0; i < G_N_ELEMENTS(flaws); i++) {
        int sightings = 0;
        for (int frame = 0; frame < 26; frame++) {
            int top = flaws[i].y - frame * speed;
            if (top < 0 || top + flaws[i].height > HEIGHT)
                continue;
            fail_unless(finds_at(findings_at(outcome, frame), flaws[i].x + flaws[i].width / 2,
                                 top + flaws[i].height / 2),
                        "flaw %u is missed in frame %d", i, frame);
            sightings++;
        }
        fail_unless(sightings >= 4);
    }
}
GST_END_TEST

GST_START_TEST(is_quiet_on_1000_clean_frames)
{
    guint64 reports = 0;

    for (int seed = 1; seed <= 10; seed++) {
        g_autoptr(GstElement) pipeline =
            build("fabrictestsrc seed=%d flaw-spacing=0 num-buffers=100 ! " SIZE " ! " CHAIN
                  " name=threshold",
                  seed);
        g_autoptr(GstElement) threshold = gst_bin_get_by_name(GST_BIN(pipeline), "threshold");
        guint64 inspected = 0;
        guint64 with_defects = 0;

        outcome_free(play(pipeline));
        g_object_get(threshold, "frames-inspected", &inspected, "frames-with-defects",
                     &with_defects, NULL);
        fail_unless_equals_uint64(inspected, 100);
        reports += with_defects;
    }
    fail_unless(reports <= 5, "%d clean frames have a report", (int)reports);
}
GST_END_TEST

GST_START_TEST(posts_frames_with_defects)
{
    g_autoptr(Outcome) holed = run(HOLED " num-buffers=3 ! " SIZE " ! " CHAIN);
    g_autoptr(GPtrArray) messages = messages_named(holed, "fabricinspect-frame");
    guint64 frame = 0;
    guint64 time = 0;

    fail_unless_equals_int(messages->len, 3);
    gst_structure_get(messages->pdata[2], "frame", G_TYPE_UINT64, &frame, "stream-time",
                      G_TYPE_UINT64, &time, NULL);
    fail_unless_equals_uint64(frame, 2);
    fail_unless_equals_uint64(time, GST_BUFFER_PTS(buffer_at(holed, 2)));
    fail_unless_equals_int(
        gst_value_array_get_size(gst_structure_get_value(messages->pdata[2], "defects")), 1);

    g_autoptr(Outcome) clean = run(CLOTH " num-buffers=3 ! " SIZE " ! " CHAIN);
    g_autoptr(Outcome) all = run(CLOTH " num-buffers=3 ! " SIZE " ! " CHAIN " post-clean=true");
    g_autoptr(Outcome) none =
        run(HOLED " num-buffers=3 ! " SIZE " ! " CHAIN " post-messages=false");
    fail_unless_equals_int(clean->messages->len, 0);
    fail_unless_equals_int(all->messages->len, 3);
    fail_unless_equals_int(none->messages->len, 0);
}
GST_END_TEST

static const struct {
    const char *settings;
    gboolean found;
} controls[] = {
    {"", TRUE},           {"region=0,0,128,0", TRUE}, {"region=\"128, 0, 0, 0\"", FALSE},
    {"min-size=8", TRUE}, {"min-size=80", FALSE},     {"block-size=8 threads=1", TRUE},
};

GST_START_TEST(obeys_the_bins_controls)
{
    g_autoptr(Outcome) outcome =
        run(HOLED " num-buffers=1 ! " SIZE " ! fabricinspect %s", controls[__i__].settings);

    fail_unless_equals_int(findings_at(outcome, 0)->verdict, FAB_VERDICT_INSPECTED);
    fail_unless_equals_int(finds_at(findings_at(outcome, 0), HOLE_X, HOLE_Y),
                           controls[__i__].found);
}
GST_END_TEST

GST_START_TEST(sensitivity_multiplies_the_scores)
{
    g_autoptr(Outcome) usual = run(CLOTH " num-buffers=1 ! " SIZE " ! fabricinspect");
    g_autoptr(Outcome) keen = run(CLOTH " num-buffers=1 ! " SIZE " ! fabricinspect sensitivity=20");

    fail_unless(fabsf(findings_at(keen, 0)->score / findings_at(usual, 0)->score - 20) < 0.01);
    fail_unless_equals_int(findings_at(usual, 0)->defect_count, 0);
    fail_unless(findings_at(keen, 0)->defect_count > 0);
}
GST_END_TEST

static const char *const mistakes[][2] = {
    {"lrdsaliency", "put mcnnfeatures before lrdsaliency"},
    {"mcnnfeatures ! optthreshold", "put lrdsaliency before optthreshold"},
    {"optthreshold", "put mcnnfeatures ! lrdsaliency before"},
    {"mcnnfeatures ! lrdsaliency ! defectlog", "optthreshold before"},
    {"defectoverlay", "optthreshold before"},
    {"mcnnfeatures ! videoscale ! video/x-raw,width=128,height=96 ! lrdsaliency ! optthreshold",
     "scaled"},
    {"mcnnfeatures ! videoflip video-direction=180 ! lrdsaliency ! optthreshold", "flipped"},
    {"mcnnfeatures ! videocrop right=64 ! lrdsaliency ! optthreshold", "cropped"},
    {"mcnnfeatures region=1,2,3", "X,Y,WIDTH,HEIGHT"},
    {"mcnnfeatures block-size=12", "power of two"},
    {"fabricinspect model=absent.model", "absent.model"},
    {"fabricinspect recipe=absent.recipe", "absent.recipe"},
    {"mcnnfeatures ! lrdsaliency solver=alm standardise=false", "blocks"},
};

GST_START_TEST(names_each_mistake)
{
    g_autofree char *line =
        g_strconcat(CLOTH " num-buffers=2 ! " SIZE " ! ", mistakes[__i__][0], NULL);

    expect_error(line, mistakes[__i__][1]);
}
GST_END_TEST

GST_START_TEST(follows_the_paper_when_asked)
{
    g_autoptr(Outcome) outcome =
        run(HOLED " num-buffers=1 ! video/x-raw,width=128,height=128 ! mcnnfeatures block-size=16 "
                  "find-cloth=false ! lrdsaliency solver=alm history=false standardise=false ! "
                  "optthreshold threshold=stretched");

    fail_unless(finds_at(findings_at(outcome, 0), HOLE_X, HOLE_Y));
}
GST_END_TEST

GST_START_TEST(copies_no_pixels_of_a_shared_frame)
{
    g_autoptr(GstHarness) harness = harness_new("fabricinspect overlay=false");
    g_autoptr(GstBuffer) frame = holed_frame();

    gst_harness_set_src_caps_str(harness, GREY_CAPS ",framerate=30/1");
    g_autoptr(GstBuffer) result = gst_harness_push_and_pull(harness, gst_buffer_ref(frame));
    fail_unless(gst_buffer_peek_memory(result, 0) == gst_buffer_peek_memory(frame, 0));
    fail_unless(finds_at(fab_buffer_get_findings(result), HOLE_X, HOLE_Y));
    fail_unless(!fab_buffer_get_meta(frame));
    fail_unless(!fab_buffer_get_meta(result)->features, "the large features must not travel on");
}
GST_END_TEST

GST_START_TEST(explains_every_property)
{
    GList *features = gst_registry_get_feature_list_by_plugin(gst_registry_get(), "fabricinspect");

    fail_unless(g_list_length(features) >= 7);
    for (GList *feature = features; feature; feature = feature->next) {
        g_autoptr(GstElement) element =
            gst_object_ref_sink(gst_element_factory_create(feature->data, NULL));
        guint count = 0;
        g_autofree GParamSpec **properties =
            g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);

        for (guint i = 0; i < count; i++) {
            GParamSpec *property = properties[i];
            g_auto(GValue) value = G_VALUE_INIT;

            if (property->owner_type != G_OBJECT_TYPE(element))
                continue;
            fail_unless(strlen(g_param_spec_get_blurb(property)) > 10, "%s", property->name);
            if ((property->flags & G_PARAM_READWRITE) != G_PARAM_READWRITE)
                continue;
            g_object_get_property(G_OBJECT(element), property->name, &value);
            fail_unless(g_param_value_defaults(property, &value), "%s", property->name);
        }
    }
    gst_plugin_feature_list_free(features);
}
GST_END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, finds_planted_flaws_where_they_are);
    tcase_add_test(tests, is_quiet_on_1000_clean_frames);
    tcase_add_test(tests, posts_frames_with_defects);
    tcase_add_loop_test(tests, obeys_the_bins_controls, 0, G_N_ELEMENTS(controls));
    tcase_add_loop_test(tests, names_each_mistake, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, sensitivity_multiplies_the_scores);
    tcase_add_test(tests, follows_the_paper_when_asked);
    tcase_add_test(tests, copies_no_pixels_of_a_shared_frame);
    tcase_add_test(tests, explains_every_property);
}
