/* defectlog: nothing is overwritten, and nothing is lost in silence. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "rig.h"

#define LOGGED HOLED " num-buffers=3 ! " SIZE " ! " CHAIN " ! defectlog location="

static guint count_lines(const char *path, const char *record)
{
    g_autoptr(GPtrArray) lines = read_lines(path, record);

    return lines->len;
}

GST_START_TEST(a_line_holds_the_frames_findings)
{
    g_autoptr(Outcome) outcome = run(LOGGED "log.jsonl");
    g_autoptr(GPtrArray) frames = read_lines("log.jsonl", "frame");
    g_autoptr(GPtrArray) totals = read_lines("log.jsonl", "totals");
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(string_at(frames, 2, "time"), NULL);
    JsonObject *defect =
        json_array_get_object_element(json_object_get_array_member(frames->pdata[2], "defects"), 0);
    const FabDefect *found = findings_at(outcome, 2)->defects;

    fail_unless_equals_int(int_at(frames, 2, "frame"), 2);
    fail_unless(time != NULL);
    fail_unless(json_object_get_boolean_member(frames->pdata[2], "inspected"));
    fail_unless(fabs(json_object_get_double_member(frames->pdata[2], "stream_time") - 2 / 30.0) <
                1e-6);
    fail_unless(fabs(json_object_get_double_member(defect, "score") - found->score) < 1e-3);
    fail_unless_equals_int(json_object_get_int_member(defect, "x"), found->box.x);
    fail_unless_equals_int(json_object_get_int_member(defect, "height"), found->box.height);
    fail_unless_equals_int(int_at(totals, 0, "frames_with_defects"), 3);
}
GST_END_TEST

GST_START_TEST(a_frame_that_was_not_judged_has_a_reason_and_no_score)
{
    outcome_free(run("fabrictestsrc num-buffers=1 ! video/x-raw,width=8,height=8 ! fabricinspect "
                     "log=log.jsonl"));
    g_autoptr(GPtrArray) frames = read_lines("log.jsonl", "frame");

    fail_unless_equals_string(string_at(frames, 0, "reason"), "too-small");
    fail_if(json_object_get_boolean_member(frames->pdata[0], "inspected"));
    fail_unless(json_object_get_null_member(frames->pdata[0], "score"));
}
GST_END_TEST

/* The fixture is version 1 as first released: each of its members must keep its name. */
GST_START_TEST(keeps_the_members_of_version_1)
{
    static const char *const records[] = {"start", "frame", "missed", "totals"};

    outcome_free(run(HOLED " num-buffers=2 drop-every=1 ! " SIZE " ! " CHAIN " ! defectlog"));
    for (guint i = 0; i < G_N_ELEMENTS(records); i++) {
        g_autoptr(GPtrArray) then = read_lines(FIXTURES "/frames-1.jsonl", records[i]);
        g_autoptr(GPtrArray) now = read_lines("frames.jsonl", records[i]);
        g_autoptr(GList) members = json_object_get_members(then->pdata[0]);

        fail_unless_equals_int(now->len, then->len);
        for (GList *member = members; member; member = member->next)
            fail_unless(json_object_has_member(now->pdata[0], member->data), "%s",
                        (char *)member->data);
    }
}
GST_END_TEST

GST_START_TEST(appends_even_after_a_torn_line)
{
    g_file_set_contents("log.jsonl", "{\"record\":\"earlier\"}", -1, NULL);
    for (int i = 0; i < 2; i++)
        outcome_free(run(LOGGED "log.jsonl"));
    fail_unless_equals_int(count_lines("log.jsonl", "earlier"), 1);
    fail_unless_equals_int(count_lines("log.jsonl", "start"), 2);
    fail_unless_equals_int(count_lines("log.jsonl", "frame"), 6);
}
GST_END_TEST

static void send_event(GstHarness *harness, const char *name, const char *field, const char *text)
{
    GstStructure *fields = gst_structure_new(name, field, G_TYPE_STRING, text, NULL);

    fail_unless(
        gst_harness_push_event(harness, gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM, fields)));
}

GST_START_TEST(each_roll_gets_a_new_file)
{
    static const char *const rolls[][2] = {
        {"first", "log.jsonl"},         {"B 7", "log-B_7.jsonl"}, {"B 7", "log-B_7-2.jsonl"},
        {"../été", "log-___été.jsonl"}, {NULL, "log-3.jsonl"},
    };
    g_autoptr(GstHarness) harness = harness_new(CHAIN " ! defectlog location=log.jsonl");

    g_file_set_contents("log-2.jsonl", "{\"record\":\"earlier\"}\n", -1, NULL);
    gst_harness_set_src_caps_str(harness, GREY_CAPS ",framerate=0/1");
    for (guint i = 0; i < G_N_ELEMENTS(rolls); i++) {
        send_event(harness, "fabricinspect-roll", "name", rolls[i][0]);
        send_event(harness, "fabricinspect-record", "json", "{\"record\":\n\"note\"}");
        gst_harness_push(harness, holed_frame());
    }
    gst_harness_push_event(harness, gst_event_new_eos());

    for (guint i = 0; i < G_N_ELEMENTS(rolls); i++) {
        g_autoptr(GPtrArray) starts = read_lines(rolls[i][1], "start");
        if (rolls[i][0])
            fail_unless_equals_string(string_at(starts, 0, "roll"), rolls[i][0]);
        fail_unless_equals_int(count_lines(rolls[i][1], "note"), 1);
        fail_unless_equals_int(count_lines(rolls[i][1], "frame"), 1);
        fail_unless_equals_int(count_lines(rolls[i][1], "totals"), 1);
    }
    fail_unless_equals_int(count_lines("log-2.jsonl", "frame"), 0);
}
GST_END_TEST

static void count_notify(GObject *object, GParamSpec *pspec, int *count)
{
    ++*count;
}

/* Returns the bin's last log. */
static char *inspect_two_rolls(const char *log)
{
    g_autofree char *line = g_strconcat("fabricinspect roll=A log=", log, NULL);
    g_autoptr(GstHarness) harness = harness_new(line);
    g_autoptr(GstElement) inspect = gst_harness_find_element(harness, "fabricinspect");
    char *current = NULL;
    int changes = 0;

    g_signal_connect(inspect, "notify::current-log", G_CALLBACK(count_notify), &changes);
    gst_harness_set_src_caps_str(harness, GREY_CAPS ",framerate=0/1");
    gst_harness_push(harness, holed_frame());
    changes = 0;
    g_signal_emit_by_name(inspect, "next-roll", "B");
    gst_harness_push(harness, holed_frame());
    gst_harness_push_event(harness, gst_event_new_eos());

    fail_unless_equals_int(changes, 1);
    fail_if(gst_bus_pop_filtered(harness_bus(harness), GST_MESSAGE_ERROR));
    g_object_get(inspect, "current-log", &current, NULL);
    return current;
}

GST_START_TEST(the_bin_starts_the_next_roll_while_playing)
{
    g_autofree char *current = inspect_two_rolls("log.jsonl");

    fail_unless_equals_string(current, "log-B.jsonl");
    fail_unless_equals_int(count_lines("log.jsonl", "frame"), 1);
    fail_unless(count_lines("log-B.jsonl", "defect") > 0);
}
GST_END_TEST

GST_START_TEST(a_descriptor_takes_every_roll)
{
    int file = creat("log.jsonl", 0600);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", file);
    g_autofree char *current = inspect_two_rolls(path);
    g_autoptr(GPtrArray) starts = read_lines("log.jsonl", "start");

    close(file);
    fail_unless_equals_string(current, path);
    fail_unless_equals_string(string_at(starts, 1, "roll"), "B");
    fail_unless_equals_int(count_lines("log.jsonl", "totals"), 2);
}
GST_END_TEST

GST_START_TEST(a_full_disk_is_a_bus_error)
{
    g_autoptr(GstElement) pipeline = build(LOGGED "/dev/full");
    g_autoptr(Outcome) outcome = play(pipeline);

    fail_unless(
        g_error_matches(outcome->error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT));
    expect_error(LOGGED "absent/log.jsonl", "absent/log.jsonl");
}
GST_END_TEST

GST_START_TEST(a_log_that_fills_up_keeps_whole_lines)
{
    struct rlimit usual;

    getrlimit(RLIMIT_FSIZE, &usual);
    fail_if(signal(SIGXFSZ, SIG_IGN) == SIG_ERR);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, usual.rlim_max});
    expect_error(HOLED " ! video/x-raw,width=96,height=96 ! fabricinspect log=log.jsonl",
                 "log.jsonl");
    setrlimit(RLIMIT_FSIZE, &usual);
    fail_unless(count_lines("log.jsonl", "frame") > 10);
}
GST_END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_line_holds_the_frames_findings);
    tcase_add_test(tests, a_frame_that_was_not_judged_has_a_reason_and_no_score);
    tcase_add_test(tests, keeps_the_members_of_version_1);
    tcase_add_test(tests, appends_even_after_a_torn_line);
    tcase_add_test(tests, each_roll_gets_a_new_file);
    tcase_add_test(tests, the_bin_starts_the_next_roll_while_playing);
    tcase_add_test(tests, a_descriptor_takes_every_roll);
    tcase_add_test(tests, a_full_disk_is_a_bus_error);
    tcase_add_test(tests, a_log_that_fills_up_keeps_whole_lines);
}
