/* Learning recipes from a stream, using them, and the notices about them. */
#include "rig.h"

#define LEARN CLOTH " speed=192 num-buffers=6 ! " SIZE " ! mcnnfeatures %s ! lrdsaliency learn=%s"

static void learn(const char *feature_settings, const char *path)
{
    outcome_free(run(LEARN, feature_settings, path));
    fail_unless(g_file_test(path, G_FILE_TEST_IS_REGULAR));
}

GST_START_TEST(learns_and_goes_on_with_the_recipe)
{
    g_autoptr(GstElement) pipeline =
        build(CLOTH " speed=192 num-buffers=8 flaws=hole:60,1394,14,14 ! " SIZE
                    " ! fabricinspect name=inspect learn=a.recipe learn-frames=5 ");
    g_autoptr(GstElement) inspect = gst_bin_get_by_name(GST_BIN(pipeline), "inspect");
    g_autoptr(Outcome) outcome = play(pipeline);
    g_autoptr(GPtrArray) learnt = messages_named(outcome, "fabricinspect-learnt");
    g_autofree char *recipe = NULL;
    g_autofree char *still_learning = NULL;
    guint frames = 0;

    fail_unless(!outcome->error);
    fail_unless_equals_int(learnt->len, 1);
    gst_structure_get_uint(learnt->pdata[0], "frames", &frames);
    fail_unless_equals_int(frames, 5);
    g_object_get(inspect, "recipe", &recipe, "learn", &still_learning, NULL);
    fail_unless_equals_string(recipe, "a.recipe");
    fail_unless(!still_learning);
    fail_unless_equals_int(findings_at(outcome, 6)->defect_count, 0);
    fail_unless(finds_at(findings_at(outcome, 7), HOLE_X, HOLE_Y));
}
GST_END_TEST

GST_START_TEST(a_recipe_brings_its_block_size_through_queues)
{
    learn("block-size=8", "a.recipe");
    g_autoptr(Outcome) outcome = run(
        HOLED " num-buffers=2 ! " SIZE
              " ! mcnnfeatures ! queue ! tee ! queue ! lrdsaliency recipe=a.recipe ! optthreshold");

    fail_unless(finds_at(findings_at(outcome, 0), HOLE_X, HOLE_Y));
    fail_unless_equals_string(outcome->warnings->str, "");
}
GST_END_TEST

GST_START_TEST(learning_never_overwrites_or_fails_in_silence)
{
    g_autofree char *text = NULL;

    g_file_set_contents("old.recipe", "precious", -1, NULL);
    expect_error(CLOTH " num-buffers=6 ! " SIZE " ! fabricinspect learn=old.recipe", "old.recipe");
    g_file_get_contents("old.recipe", &text, NULL, NULL);
    fail_unless_equals_string(text, "precious");

    expect_error(CLOTH " num-buffers=6 ! " SIZE " ! fabricinspect recipe=old.recipe", "old.recipe");
    expect_error(CLOTH " ! " SIZE " ! fabricinspect learn=absent/a.recipe learn-frames=0",
                 "absent/a.recipe");
    expect_error(CLOTH " num-buffers=2 ! " SIZE " ! fabricinspect learn=a.recipe", "frames");
    fail_if(g_file_test("a.recipe", G_FILE_TEST_EXISTS));
}
GST_END_TEST

GST_START_TEST(a_bad_recipe_set_while_playing_changes_nothing)
{
    learn("", "a.recipe");
    g_autoptr(GstHarness) harness = harness_new("fabricinspect recipe=a.recipe");
    g_autoptr(GstElement) inspect = gst_harness_find_element(harness, "fabricinspect");
    g_autofree char *recipe = NULL;

    g_object_set(inspect, "recipe", "absent.recipe", NULL);
    g_autoptr(GstMessage) error = gst_bus_pop_filtered(harness_bus(harness), GST_MESSAGE_ERROR);
    fail_unless(error != NULL);
    g_object_get(inspect, "recipe", &recipe, NULL);
    fail_unless_equals_string(recipe, "a.recipe");
}
GST_END_TEST

static void expect_one_notice(const Outcome *outcome, const char *name)
{
    g_autoptr(GPtrArray) messages = messages_named(outcome, "fabricinspect-notice");
    g_autoptr(GPtrArray) lines = read_lines("log.jsonl", "notice");
    int on_bus = 0;
    int in_log = 0;

    for (guint i = 0; i < messages->len; i++)
        on_bus += g_str_equal(gst_structure_get_string(messages->pdata[i], "notice"), name);
    for (guint i = 0; i < lines->len; i++)
        in_log += g_str_equal(string_at(lines, i, "notice"), name);
    fail_unless_equals_int(on_bus, 1);
    fail_unless_equals_int(in_log, 1);
    fail_unless(outcome->warnings->len > 0);
}

GST_START_TEST(the_wrong_recipe_is_reported_once)
{
    learn("", "a.recipe");
    g_autoptr(Outcome) outcome =
        run("fabrictestsrc weave=knit yarn-size=12 flaw-spacing=0 num-buffers=12 ! " SIZE
            " ! fabricinspect recipe=a.recipe log=log.jsonl");

    expect_one_notice(outcome, "article");
}
GST_END_TEST

static GstPadProbeReturn dim_later_frames(GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
    GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER(info);
    GstMapInfo map;

    if (GST_BUFFER_OFFSET(buffer) >= 8 && gst_buffer_map(buffer, &map, GST_MAP_READWRITE)) {
        for (gsize i = 0; i < map.size; i++)
            map.data[i] = (guint8)(map.data[i] * 6 / 10);
        gst_buffer_unmap(buffer, &map);
    }
    return GST_PAD_PROBE_OK;
}

GST_START_TEST(a_dimmed_lamp_is_a_notice_and_no_defect)
{
    g_autoptr(GstElement) pipeline =
        build(CLOTH " name=camera num-buffers=16 ! " SIZE " ! fabricinspect log=log.jsonl");
    g_autoptr(GstElement) camera = gst_bin_get_by_name(GST_BIN(pipeline), "camera");

    gst_pad_add_probe(camera->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, dim_later_frames, NULL,
                      NULL);
    g_autoptr(Outcome) outcome = play(pipeline);
    expect_one_notice(outcome, "level");
    for (guint frame = 0; frame < 16; frame++)
        fail_unless_equals_int(findings_at(outcome, frame)->defect_count, 0);
}
GST_END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, learns_and_goes_on_with_the_recipe);
    tcase_add_test(tests, a_recipe_brings_its_block_size_through_queues);
    tcase_add_test(tests, learning_never_overwrites_or_fails_in_silence);
    tcase_add_test(tests, a_bad_recipe_set_while_playing_changes_nothing);
    tcase_add_test(tests, the_wrong_recipe_is_reported_once);
    tcase_add_test(tests, a_dimmed_lamp_is_a_notice_and_no_defect);
}
