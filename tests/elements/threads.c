/* What applications do from other threads. These also run under ThreadSanitizer. */
#include "rig.h"

#define SMALL "video/x-raw,width=128,height=96"

typedef struct {
    GstElement *inspect;
    int done;
} Meddler;

static gpointer meddle(gpointer data)
{
    static const char *const changes[][2] = {
        {"recipe", "4.recipe"}, {"sensitivity", "1.1"}, {"overlay", "false"},  {"threads", "1"},
        {"recipe", "8.recipe"}, {"heat-map", "true"},   {"region", "8,8,0,0"}, {"overlay", "true"},
        {"recipe", ""},         {"block-size", "8"},    {"threads", "2"},      {"min-size", "3"},
        {"block-size", "4"},    {"region", ""},         {"history", "false"},  {"history", "true"},
    };
    Meddler *meddler = data;

    for (guint i = 0; !g_atomic_int_get(&meddler->done); i = (i + 1) % G_N_ELEMENTS(changes)) {
        g_autofree char *recipe = NULL;
        guint64 frames = 0;

        gst_util_set_object_arg(G_OBJECT(meddler->inspect), changes[i][0], changes[i][1]);
        g_object_get(meddler->inspect, "recipe", &recipe, "frames-inspected", &frames, NULL);
        if (i == 0)
            g_signal_emit_by_name(meddler->inspect, "next-roll", "roll");
        g_usleep(300);
    }
    return NULL;
}

static void learn_recipes(void)
{
    for (int size = 4; size <= 8; size *= 2)
        outcome_free(run(CLOTH " speed=96 num-buffers=5 ! " SMALL
                               " ! fabricinspect block-size=%d learn=%d.recipe",
                         size, size));
}

static Outcome *play_meddled(GstElement *pipeline)
{
    g_autoptr(GstElement) inspect = gst_bin_get_by_name(GST_BIN(pipeline), "inspect");
    Meddler meddler = {inspect};
    GThread *threads[] = {g_thread_new("one", meddle, &meddler),
                          g_thread_new("two", meddle, &meddler)};
    Outcome *outcome = play(pipeline);

    g_atomic_int_set(&meddler.done, TRUE);
    for (guint i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
    return outcome;
}

GST_START_TEST(properties_recipes_and_rolls_change_while_playing)
{
    learn_recipes();
    g_autoptr(GstElement) pipeline = build(
        HOLED " num-buffers=150 ! " SMALL " ! queue ! fabricinspect name=inspect log=log.jsonl");
    g_autoptr(Outcome) outcome = play_meddled(pipeline);

    fail_unless(!outcome->error, "%s", outcome->error ? outcome->error->message : "");
    for (guint frame = 0; frame < 150; frame++)
        fail_unless(finds_at(findings_at(outcome, frame), HOLE_X, HOLE_Y), "frame %u", frame);
}
GST_END_TEST

static void switch_recipe(GstElement *identity, GstBuffer *buffer, GObject *saliency)
{
    g_object_set(saliency, "recipe", GST_BUFFER_OFFSET(buffer) % 2 ? "4.recipe" : "8.recipe", NULL);
}

GST_START_TEST(a_recipe_changes_with_frames_in_flight)
{
    learn_recipes();
    g_autoptr(GstElement) pipeline =
        build(HOLED " num-buffers=20 ! " SMALL " ! mcnnfeatures ! identity name=between ! queue ! "
                    "lrdsaliency name=saliency ! optthreshold");
    g_autoptr(GstElement) between = gst_bin_get_by_name(GST_BIN(pipeline), "between");
    g_autoptr(GstElement) saliency = gst_bin_get_by_name(GST_BIN(pipeline), "saliency");

    g_signal_connect(between, "handoff", G_CALLBACK(switch_recipe), saliency);
    g_autoptr(Outcome) outcome = play(pipeline);
    for (guint frame = 0; frame < 20; frame++)
        fail_unless(finds_at(findings_at(outcome, frame), HOLE_X, HOLE_Y), "frame %u", frame);
}
GST_END_TEST

static guint count_entries(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    guint count = 0;

    while (g_dir_read_name(entries))
        count++;
    return count;
}

GST_START_TEST(starts_and_stops_500_times)
{
    g_autoptr(GstElement) pipeline =
        build(HOLED " ! video/x-raw,width=96,height=80 ! fabricinspect log=log.jsonl threads=2");
    guint files = 0;
    guint threads = 0;

    for (int cycle = 0; cycle < 500; cycle++) {
        fail_if(gst_element_set_state(pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE);
        /* Every other cycle is stopped wherever its first frame happens to be. */
        if (cycle % 2 == 0)
            fail_unless_equals_int(gst_element_get_state(pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
                                   GST_STATE_CHANGE_SUCCESS);
        fail_unless_equals_int(gst_element_set_state(pipeline, GST_STATE_NULL),
                               GST_STATE_CHANGE_SUCCESS);
        if (cycle == 10) {
            files = count_entries("/proc/self/fd");
            threads = count_entries("/proc/self/task");
        }
    }
    fail_unless_equals_int(count_entries("/proc/self/fd"), files);
    fail_unless(count_entries("/proc/self/task") <= threads + 4); /* GLib keeps idle ones */

    g_autoptr(GPtrArray) starts = read_lines("log.jsonl", "start");
    g_autoptr(GPtrArray) totals = read_lines("log.jsonl", "totals");
    fail_unless(starts->len >= 250);
    fail_unless_equals_int(totals->len, starts->len);
}
GST_END_TEST

static gpointer inspect_roll(gpointer seed)
{
    return run("fabrictestsrc seed=%d flaw-spacing=100 num-buffers=15 ! " SMALL " ! fabricinspect",
               GPOINTER_TO_INT(seed));
}

GST_START_TEST(pipelines_in_one_process_do_not_disturb_each_other)
{
    GThread *threads[4];

    for (int i = 0; i < 4; i++)
        threads[i] = g_thread_new("pipeline", inspect_roll, GINT_TO_POINTER(i));
    for (int i = 0; i < 4; i++) {
        g_autoptr(Outcome) together = g_thread_join(threads[i]);
        g_autoptr(Outcome) alone = inspect_roll(GINT_TO_POINTER(i));
        for (guint frame = 0; frame < 15; frame++)
            fail_unless(findings_at(together, frame)->score == findings_at(alone, frame)->score);
    }
}
GST_END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, properties_recipes_and_rolls_change_while_playing);
    tcase_add_test(tests, a_recipe_changes_with_frames_in_flight);
    tcase_add_test(tests, starts_and_stops_500_times);
    tcase_add_test(tests, pipelines_in_one_process_do_not_disturb_each_other);
}
