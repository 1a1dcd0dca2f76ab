/* defecttracker in pipelines. */
#include "engine/roll/roll.h"
#include "tests/elements/rig.h"

#define MOVING CLOTH " speed=32 "
#define TRACKER CHAIN " ! defecttracker name=tracker mm-per-pixel=0.5"

static FabRoll *read_roll(const char *path)
{
    FILE *log = fopen(path, "r");
    fail_unless(log, "there is no %s", path);
    FabRoll *roll = fab_roll_read(log, path, &FAB_READ_DEFAULTS, NULL);
    fclose(log);
    fail_unless(roll);
    return roll;
}

static double field(const GstStructure *fields, const char *name)
{
    double value = 0;
    fail_unless(gst_structure_get_double(fields, name, &value), "no %s", name);
    return value;
}

/* The events that the harness has had since the last call, as lines of text. */
static char *pull_events(GstHarness *harness)
{
    GString *text = g_string_new(NULL);
    for (GstEvent *event; (event = gst_harness_try_pull_event(harness)); gst_event_unref(event)) {
        const GstStructure *fields = gst_event_get_structure(event);
        if (gst_event_has_name(event, "fabricinspect-record"))
            g_string_append_printf(text, "%s\n", gst_structure_get_string(fields, "json"));
        else if (gst_event_has_name(event, "fabricinspect-roll"))
            g_string_append_printf(text, "roll %s\n", gst_structure_get_string(fields, "name"));
    }
    return g_string_free(text, FALSE);
}

static GstHarness *tracker_harness(const char *properties)
{
    g_autofree char *line = g_strconcat(TRACKER " ", properties, NULL);
    GstHarness *harness = harness_new(line);
    gst_harness_set_src_caps_str(harness, GREY_CAPS ",framerate=0/1");
    return harness;
}

static void push(GstHarness *harness, GstBuffer *buffer)
{
    fail_unless_equals_int(gst_harness_push(harness, buffer), GST_FLOW_OK);
}

GST_START_TEST(a_defect_is_posted_once_and_logged)
{
    g_autoptr(Outcome) outcome = run(MOVING "flaws=hole:100,300,20,20 num-buffers=16 ! " SIZE
                                            " ! " TRACKER " roll=A1 ! defectlog location=log");
    g_autoptr(GPtrArray) defects = messages_named(outcome, "fabricinspect-defect");
    fail_unless_equals_int(defects->len, 1);
    fail_unless_equals_string(gst_structure_get_string(defects->pdata[0], "roll"), "A1");
    fail_unless(ABS(field(defects->pdata[0], "x-mm") - 55) < 4);
    fail_unless(ABS(field(defects->pdata[0], "y-mm") - 155) < 4);

    g_autoptr(FabRoll) roll = read_roll("log");
    fail_unless(roll->finished);
    fail_unless_equals_int(roll->defects->len, 1);
    fail_unless(ABS(roll->extent.length - (15 * 32 + HEIGHT) * 0.5) < 1);
}
GST_END_TEST

GST_START_TEST(an_alarm_comes_with_the_frame_that_shows_it)
{
    g_autoptr(GstHarness) harness = tracker_harness("alarm-score=1");
    push(harness, holed_frame());
    int alarms = 0;
    for (GstMessage *message; (message = gst_bus_pop(harness_bus(harness)));
         gst_message_unref(message))
        if (gst_message_has_name(message, "fabricinspect-alarm")) {
            const GstStructure *fields = gst_message_get_structure(message);
            fail_unless_equals_string(gst_structure_get_string(fields, "alarm"), "severe");
            alarms++;
        }
    fail_unless_equals_int(alarms, 1);
}
GST_END_TEST

GST_START_TEST(next_roll_ends_one_log_and_starts_another)
{
    g_autoptr(GstHarness) harness =
        tracker_harness("line-scan=true ! defectlog location=log.jsonl");
    g_autoptr(GstElement) tracker = gst_bin_get_by_name(GST_BIN(harness->element), "tracker");
    for (int i = 0; i < 5; i++) {
        if (i == 2)
            g_signal_emit_by_name(tracker, "next-roll", "B2");
        push(harness, holed_frame());
    }
    gst_harness_push_event(harness, gst_event_new_eos());

    g_autoptr(FabRoll) ended = read_roll("log.jsonl");
    g_autoptr(FabRoll) next = read_roll("log-B2.jsonl");
    fail_unless(ended->finished && next->finished);
    fail_unless_equals_string(next->name, "B2");
    fail_unless_equals_float(ended->extent.length, 2 * HEIGHT * 0.5);
    fail_unless_equals_float(next->extent.length, 3 * HEIGHT * 0.5);
}
GST_END_TEST

/* By the property, and by meta on the buffer. */
GST_START_TEST(an_encoder_places_the_frames)
{
    g_autoptr(GstHarness) harness = tracker_harness("line-scan=true");
    g_autoptr(GstElement) tracker = gst_bin_get_by_name(GST_BIN(harness->element), "tracker");
    g_autoptr(GstCaps) caps = gst_caps_new_empty_simple("position/x-encoder");
    for (int frame = 0; frame <= 3; frame += 3) {
        GstBuffer *buffer = gst_buffer_make_writable(holed_frame());
        gst_buffer_memset(buffer, 0, frame, 1); /* or else the camera would seem frozen */
        double mm = frame * HEIGHT * 0.5;
        if (__i__)
            gst_buffer_add_reference_timestamp_meta(buffer, caps, mm * 1000, GST_CLOCK_TIME_NONE);
        else
            g_object_set(tracker, "encoder-position", mm, NULL);
        push(harness, buffer);
    }
    g_autofree char *events = pull_events(harness);
    fail_unless(strstr(events, "\"from\":192,\"to\":576,\"reason\":\"dropped\",\"exact\":true"));
}
GST_END_TEST

GST_START_TEST(a_flush_breaks_the_roll_but_goes_on_with_it)
{
    g_autoptr(GstHarness) harness = tracker_harness("line-scan=true ! defectlog location=log");
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    push(harness, holed_frame());
    gst_harness_push_event(harness, gst_event_new_flush_start());
    gst_harness_push_event(harness, gst_event_new_flush_stop(TRUE));
    gst_harness_push_event(harness, gst_event_new_segment(&segment));
    push(harness, holed_frame());
    gst_harness_push_event(harness, gst_event_new_eos());

    g_autoptr(FabRoll) roll = read_roll("log");
    fail_unless_equals_float(roll->extent.length, 2 * HEIGHT * 0.5);
    fail_unless_equals_int(roll->gaps->len, 1);
    fail_if(g_array_index(roll->gaps, FabRollGap, 0).exact);
}
GST_END_TEST

GST_START_TEST(only_a_live_camera_logs_the_clock)
{
    outcome_free(run(MOVING "is-live=%d num-buffers=3 ! " SIZE " ! " TRACKER
                            " ! defectlog location=log",
                     __i__));
    g_autoptr(GPtrArray) travel = read_lines("log", "travel");
    JsonObject *last = travel->pdata[travel->len - 1];
    double clock = json_object_get_double_member_with_default(last, "clock", 0);
    fail_unless(__i__ ? ABS(clock - g_get_real_time() / 1e6) < 600 : clock == 0);
}
GST_END_TEST

GST_START_TEST(a_wrong_place_in_the_pipeline_is_named)
{
    expect_error(HOLED " num-buffers=1 ! defecttracker", "optthreshold");
    expect_error(HOLED " num-buffers=1 ! " SIZE " ! " CHAIN
                       " ! videoscale ! video/x-raw,width=128 ! defecttracker",
                 "scaled");
}
GST_END_TEST

static gpointer meddle(gpointer tracker)
{
    for (int i = 0; i < 200; i++) {
        g_object_set(tracker, "alarm-score", i / 10.0, "line-scan", i / 50 % 2, NULL);
        if (i % 20 == 0)
            g_signal_emit_by_name(tracker, "next-roll", i % 40 ? "A" : NULL);
        g_usleep(200);
    }
    return NULL;
}

GST_START_TEST(rolls_stay_whole_while_another_thread_changes_them)
{
    g_autoptr(GstHarness) harness = tracker_harness("");
    g_autoptr(GstElement) tracker = gst_bin_get_by_name(GST_BIN(harness->element), "tracker");
    g_autoptr(GstBuffer) frame = holed_frame();
    GThread *thread = g_thread_new("meddler", meddle, tracker);
    for (int i = 0; i < 30; i++)
        push(harness, gst_buffer_copy(frame));
    g_thread_join(thread);
    gst_harness_push_event(harness, gst_event_new_eos());

    g_autofree char *events = pull_events(harness);
    g_auto(GStrv) lines = g_strsplit(events, "\n", -1);
    gboolean open = FALSE;
    for (char **line = lines; **line; line++) {
        gboolean begins = strstr(*line, "\"record\":\"roll\"") != NULL;
        fail_unless_equals_int(open, !begins && !g_str_has_prefix(*line, "roll "));
        open = (open || begins) && !strstr(*line, "\"roll-end\"");
    }
    fail_if(open);
}
GST_END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_defect_is_posted_once_and_logged);
    tcase_add_test(tests, an_alarm_comes_with_the_frame_that_shows_it);
    tcase_add_test(tests, next_roll_ends_one_log_and_starts_another);
    tcase_add_loop_test(tests, an_encoder_places_the_frames, 0, 2);
    tcase_add_test(tests, a_flush_breaks_the_roll_but_goes_on_with_it);
    tcase_add_loop_test(tests, only_a_live_camera_logs_the_clock, 0, 2);
    tcase_add_test(tests, a_wrong_place_in_the_pipeline_is_named);
    tcase_add_test(tests, rolls_stay_whole_while_another_thread_changes_them);
}
