/* Streams that misbehave: every frame is either inspected or counted. */
#include "rig.h"

#define NONE (-1)
#define UNKNOWN (-1)

typedef struct {
    int milliseconds, offset;
    GstBufferFlags flags;
} Stamp;

#define END {-2}

static const struct {
    const char *rate;
    Stamp stamps[14];
    int missed, suspicions;
} streams[] = {
    {"25/1", {{0, NONE}, {52, NONE}, {80, NONE}, END}, 0},                  /* jitter */
    {"25/1", {{0, NONE}, {40, NONE}, {200, NONE}, {240, NONE}, END}, 0, 1}, /* a gap in time */
    {"25/1", {{0, NONE}, {40, NONE}, {3600000, NONE}, {3600040, NONE}, END}, 0, 1}, /* of an hour */
    /* A stall that a burst makes up; bursts throughout; a camera slower than its caps. */
    {"25/1", {{0, NONE}, {40, NONE}, {160, NONE}, {161, NONE}, {162, NONE}, {200, NONE}, END}, 0},
    {"25/1",
     {{0, NONE}, {1, NONE}, {2, NONE}, {120, NONE}, {121, NONE}, {122, NONE}, {240, NONE}, END},
     0},
    {"25/1",
     {{0, NONE},
      {99, NONE},
      {198, NONE},
      {297, NONE},
      {396, NONE},
      {495, NONE},
      {594, NONE},
      {693, NONE},
      {792, NONE},
      {891, NONE},
      {990, NONE},
      END},
     0},
    {"25/1", {{0, 7}, {40, 8}, {80, 11}, END}, 2},         /* in the camera's count */
    {"25/1", {{0, 65533}, {40, 65534}, {160, 2}, END}, 2}, /* across its wrap */
    {"25/1", {{0, 65534}, {40, 65535}, {80, 1}, END}, 0},
    {"25/1", {{0, 7}, {40, 8}, {400, 9}, {440, 10}, END}, 0},     /* which outweighs the time */
    {"25/1", {{0, 0}, {40, 49152}, {80, 98304}, END}, 0},         /* offsets in bytes */
    {"25/1", {{NONE, NONE}, {NONE, NONE}, {NONE, NONE}, END}, 0}, /* no timestamps */
    {"25/1", {{400, NONE}, {440, NONE}, {0, NONE}, END}, 0},      /* time runs back */
    {"0/1", {{0, NONE}, {40, NONE}, {3600000, NONE}, END}, 0},    /* the line stood for an hour */
    {"25/1", {{0, 0}, {40, 1}, {480, 2, GST_BUFFER_FLAG_DISCONT}, END}, 10}, /* a flagged break */
    {"25/1", {{0, 0}, {40, 1}, {3600000, 2, GST_BUFFER_FLAG_DISCONT}, END}, UNKNOWN},
    {"0/1", {{0, NONE}, {40, NONE}, {80, NONE, GST_BUFFER_FLAG_DISCONT}, END}, UNKNOWN},
};

static GstBuffer *stamped(GstBuffer *frame, Stamp stamp)
{
    GST_BUFFER_PTS(frame) = stamp.milliseconds == NONE ? GST_CLOCK_TIME_NONE
                                                       : (guint64)stamp.milliseconds * GST_MSECOND;
    GST_BUFFER_OFFSET(frame) = (guint64)(gint64)stamp.offset;
    GST_BUFFER_FLAG_SET(frame, stamp.flags);
    return frame;
}

static void expect_hole(GstHarness *harness, GstBuffer *frame)
{
    fail_unless_equals_int(gst_harness_push(harness, frame), GST_FLOW_OK);
    g_autoptr(GstBuffer) result = gst_harness_pull(harness);
    fail_unless(finds_at(fab_buffer_get_findings(result), HOLE_X, HOLE_Y));
}

GST_START_TEST(tells_lost_frames_from_odd_timestamps)
{
    g_autoptr(GstHarness) harness = harness_new("fabricinspect log=log.jsonl");
    g_autofree char *caps = g_strconcat(GREY_CAPS ",framerate=", streams[__i__].rate, NULL);
    const int missed = streams[__i__].missed;

    gst_harness_set_src_caps_str(harness, caps);
    for (int i = 0; streams[__i__].stamps[i].milliseconds >= NONE; i++)
        expect_hole(harness, stamped(holed_frame(), streams[__i__].stamps[i]));

    g_autoptr(GPtrArray) suspicions = read_lines("log.jsonl", "suspected");
    fail_unless_equals_int(suspicions->len, streams[__i__].suspicions);
    g_autoptr(GPtrArray) gaps = read_lines("log.jsonl", "missed");
    fail_unless_equals_int(gaps->len, missed != 0);
    if (missed == UNKNOWN)
        fail_unless(json_object_get_null_member(gaps->pdata[0], "frames"));
    else if (missed > 0)
        fail_unless_equals_int(int_at(gaps, 0, "frames"), missed);
}
GST_END_TEST

GST_START_TEST(counts_short_and_corrupted_buffers_and_goes_on)
{
    g_autoptr(GstHarness) harness = harness_new("fabricinspect log=log.jsonl");
    GstBuffer *cut = holed_frame();
    GstBuffer *cut_with_layout = holed_frame();

    gst_harness_set_src_caps_str(harness, GREY_CAPS ",framerate=0/1");
    gst_buffer_set_size(cut, 1000);
    gst_buffer_add_video_meta(cut_with_layout, 0, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
    gst_buffer_set_size(cut_with_layout, WIDTH * HEIGHT - 1);
    fail_unless_equals_int(gst_harness_push(harness, cut), GST_FLOW_OK);
    fail_unless_equals_int(gst_harness_push(harness, cut_with_layout), GST_FLOW_OK);
    fail_unless_equals_int(gst_harness_push(harness, gst_buffer_new()), GST_FLOW_OK);
    expect_hole(harness, holed_frame());
    fail_unless_equals_int(
        gst_harness_push(harness,
                         stamped(holed_frame(), (Stamp){NONE, NONE, GST_BUFFER_FLAG_CORRUPTED})),
        GST_FLOW_OK);

    g_autoptr(GPtrArray) gaps = read_lines("log.jsonl", "missed");
    fail_unless_equals_int(gaps->len, 4);
    fail_unless_equals_string(string_at(gaps, 1, "reason"), "short-buffer");
    fail_unless_equals_string(string_at(gaps, 3, "reason"), "corrupted");
}
GST_END_TEST

GST_START_TEST(follows_changes_of_size_and_format)
{
    static const char *const formats[] = {
        "GRAY8,width=256,height=192", "RGB,width=131,height=97", "GRAY16_BE,width=320,height=240",
        "NV12,width=320,height=240", "GRAY8,width=256,height=192"};
    g_autoptr(GstHarness) harness = harness_new("fabricinspect");

    for (guint i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(Outcome) made =
            run(HOLED " num-buffers=1 ! videoconvert ! video/x-raw,format=%s", formats[i]);
        gst_harness_set_src_caps(harness,
                                 gst_caps_ref(gst_sample_get_caps(made->samples->pdata[0])));
        expect_hole(harness, gst_buffer_copy_deep(buffer_at(made, 0)));
    }
}
GST_END_TEST

GST_START_TEST(a_seek_is_no_gap_even_after_the_end)
{
    g_autoptr(GstHarness) harness = harness_new("fabricinspect log=log.jsonl");
    GstSegment segment;

    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_harness_set_src_caps_str(harness, GREY_CAPS ",framerate=25/1");
    for (int seek = 0; seek < 3; seek++) {
        expect_hole(harness, stamped(holed_frame(),
                                     (Stamp){seek * 4000, seek * 100, GST_BUFFER_FLAG_DISCONT}));
        if (seek == 1)
            fail_unless(gst_harness_push_event(harness, gst_event_new_eos()));
        fail_unless(gst_harness_push_event(harness, gst_event_new_flush_start()));
        fail_unless(gst_harness_push_event(harness, gst_event_new_flush_stop(TRUE)));
        fail_unless(gst_harness_push_event(harness, gst_event_new_segment(&segment)));
    }
    g_autoptr(GPtrArray) frames = read_lines("log.jsonl", "frame");
    g_autoptr(GPtrArray) gaps = read_lines("log.jsonl", "missed");
    fail_unless_equals_int(frames->len, 3);
    fail_unless_equals_int(gaps->len, 0);
}
GST_END_TEST

GST_START_TEST(a_restart_gives_the_same_results)
{
    g_autoptr(GstElement) pipeline =
        build("fabrictestsrc flaw-spacing=100 num-buffers=5 ! " SIZE " ! fabricinspect");
    g_autoptr(Outcome) before = play(pipeline);
    g_autoptr(Outcome) after = play(pipeline);

    for (guint frame = 0; frame < 5; frame++) {
        fail_unless(findings_at(before, frame)->score == findings_at(after, frame)->score);
        fail_unless_equals_uint64(fab_buffer_get_meta(buffer_at(after, frame))->frame, frame);
    }
}
GST_END_TEST

GST_START_TEST(a_gap_event_counts_only_if_data_was_lost)
{
    g_autoptr(GstHarness) harness = harness_new("fabricinspect log=log.jsonl");
    GstEvent *loss = gst_event_new_gap(GST_SECOND, GST_SECOND);

    gst_event_set_gap_flags(loss, GST_GAP_FLAG_MISSING_DATA);
    gst_harness_set_src_caps_str(harness, GREY_CAPS ",framerate=0/1");
    expect_hole(harness, holed_frame());
    fail_unless(gst_harness_push_event(harness, gst_event_new_gap(0, GST_SECOND)));
    expect_hole(harness, holed_frame());
    fail_unless(gst_harness_push_event(harness, loss));
    expect_hole(harness, holed_frame());
    expect_hole(harness, holed_frame());

    g_autoptr(GPtrArray) gaps = read_lines("log.jsonl", "missed");
    fail_unless_equals_int(gaps->len, 1);
    fail_unless(json_object_get_null_member(gaps->pdata[0], "frames"));
}
GST_END_TEST

/* The inspector stalls on the first frame until the camera has sent all the others. */
static int stalled, all_sent;

static void await(const int *flag)
{
    while (!g_atomic_int_get(flag))
        g_usleep(1000);
}

static GstPadProbeReturn stall(GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
    g_atomic_int_set(&stalled, TRUE);
    await(&all_sent);
    return GST_PAD_PROBE_REMOVE;
}

static GstPadProbeReturn watch_camera(GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
    if (GST_IS_BUFFER(info->data) && GST_BUFFER_OFFSET(info->data) > 0)
        await(&stalled);
    if (GST_IS_EVENT(info->data) && GST_EVENT_TYPE(info->data) == GST_EVENT_EOS)
        g_atomic_int_set(&all_sent, TRUE);
    return GST_PAD_PROBE_OK;
}

GST_START_TEST(accounts_for_every_frame_under_overload)
{
    g_autoptr(GstElement) pipeline = build(
        CLOTH " num-buffers=40 ! " SIZE " ! queue name=queue max-size-buffers=2 leaky=downstream ! "
              "fabricinspect name=inspect log=log.jsonl");
    g_autoptr(GstElement) queue = gst_bin_get_by_name(GST_BIN(pipeline), "queue");
    g_autoptr(GstElement) inspect = gst_bin_get_by_name(GST_BIN(pipeline), "inspect");
    guint64 inspected = 0;
    guint64 missed = 0;

    gst_pad_add_probe(queue->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, stall, NULL, NULL);
    gst_pad_add_probe(queue->sinkpads->data, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, watch_camera, NULL,
                      NULL);
    g_autoptr(Outcome) outcome = play(pipeline);
    g_autoptr(GPtrArray) totals = read_lines("log.jsonl", "totals");
    g_autoptr(GPtrArray) messages = messages_named(outcome, "fabricinspect-missed");

    g_object_get(inspect, "frames-inspected", &inspected, "frames-not-inspected", &missed, NULL);
    fail_unless(inspected <= 3);
    fail_unless_equals_uint64(inspected + missed, 40);
    fail_unless_equals_int(int_at(totals, 0, "frames_not_inspected"), missed);
    fail_unless(messages->len > 0);
    fail_unless(
        g_str_has_prefix(outcome->warnings->str, "frames are not being inspected (dropped)"));
    fail_unless(strstr(outcome->warnings->str, "of 40 frames were not inspected") != NULL);
}
GST_END_TEST

GST_START_TEST(reports_its_latency)
{
    g_autoptr(GstHarness) harness = harness_new("mcnnfeatures");
    g_autoptr(Outcome) large = run(CLOTH " num-buffers=1 ! video/x-raw,width=1280,height=1024");

    gst_harness_set_upstream_latency(harness, 5 * GST_MSECOND);
    gst_harness_set_src_caps(harness, gst_caps_ref(gst_sample_get_caps(large->samples->pdata[0])));
    gst_harness_push(harness, gst_buffer_ref(buffer_at(large, 0)));
    fail_unless(gst_harness_query_latency(harness) > 5 * GST_MSECOND);
}
GST_END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, tells_lost_frames_from_odd_timestamps, 0, G_N_ELEMENTS(streams));
    tcase_add_test(tests, counts_short_and_corrupted_buffers_and_goes_on);
    tcase_add_test(tests, follows_changes_of_size_and_format);
    tcase_add_test(tests, a_seek_is_no_gap_even_after_the_end);
    tcase_add_test(tests, a_restart_gives_the_same_results);
    tcase_add_test(tests, a_gap_event_counts_only_if_data_was_lost);
    tcase_add_test(tests, accounts_for_every_frame_under_overload);
    tcase_add_test(tests, reports_its_latency);
}
