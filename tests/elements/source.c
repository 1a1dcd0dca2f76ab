/* fabrictestsrc: the truth file says what the frames show. */
#include "rig.h"

/* The mean difference between one row of each of two frames. */
static double difference(GstBuffer *a, gint64 row_a, GstBuffer *b, gint64 row_b)
{
    guint8 rows[2][WIDTH];
    double sum = 0;

    gst_buffer_extract(a, row_a * WIDTH, rows[0], WIDTH);
    gst_buffer_extract(b, row_b * WIDTH, rows[1], WIDTH);
    for (int x = 0; x < WIDTH; x++)
        sum += abs(rows[0][x] - rows[1][x]);
    return sum / WIDTH;
}

GST_START_TEST(an_area_camera_sees_the_cloth_where_the_truth_says)
{
    g_autoptr(Outcome) outcome =
        run("fabrictestsrc weave=felt truth=truth.jsonl speed=20 speed-variation=0.8 stop-every=12 "
            "stop-frames=4 drop-every=6 drop-frames=2 num-buffers=30 ! " SIZE);
    g_autoptr(GPtrArray) views = read_lines("truth.jsonl", "view");
    gint64 fastest = 0;
    int standing = 0;

    fail_unless_equals_int(views->len, 38);
    fail_unless(json_object_get_boolean_member(views->pdata[7], "dropped"));
    for (guint i = 1; i < outcome->samples->len; i++) {
        GstBuffer *before = buffer_at(outcome, i - 1);
        GstBuffer *now = buffer_at(outcome, i);
        gint64 travel = int_at(views, GST_BUFFER_OFFSET(now), "top") -
                        int_at(views, GST_BUFFER_OFFSET(before), "top");

        fail_unless(difference(before, 20 + travel, now, 20) <
                    difference(before, 30 + travel, now, 20));
        fail_unless(fabs((double)GST_BUFFER_PTS(now) * 30 / GST_SECOND -
                         (double)GST_BUFFER_OFFSET(now)) < 1e-3);
        standing += travel == 0;
        fastest = MAX(fastest, travel);
    }
    fail_unless(standing >= 4 && fastest > 2 * 30);
}
GST_END_TEST

GST_START_TEST(line_scan_frames_abut_and_each_flaw_is_told_once)
{
    g_autoptr(Outcome) outcome =
        run("fabrictestsrc line-scan=true truth=truth.jsonl flaw-spacing=0 "
            "flaws=\"warp:9,100,5,400;spot:50,5000,8,8\" length=%d stop-every=3 ! " SIZE,
            5 * HEIGHT);
    g_autoptr(GPtrArray) views = read_lines("truth.jsonl", "view");
    g_autoptr(GPtrArray) flaws = read_lines("truth.jsonl", "flaw");
    GstVideoInfo info;

    gst_video_info_from_caps(&info, gst_sample_get_caps(outcome->samples->pdata[0]));
    fail_unless_equals_int(info.fps_n, 0);
    fail_unless_equals_int(outcome->samples->len, 5);
    fail_unless_equals_int(int_at(views, 4, "top"), 4 * HEIGHT);
    fail_unless(GST_BUFFER_PTS(buffer_at(outcome, 3)) - GST_BUFFER_PTS(buffer_at(outcome, 2)) >
                GST_SECOND);
    fail_unless_equals_int(flaws->len, 1);
    fail_unless_equals_string(string_at(flaws, 0, "kind"), "warp");
    fail_unless_equals_int(int_at(flaws, 0, "height"), 400);
}
GST_END_TEST

GST_START_TEST(a_seed_gives_one_roll_live_or_not)
{
    g_autoptr(Outcome) first = run("fabrictestsrc seed=5 num-buffers=2 ! " SIZE);
    g_autoptr(Outcome) live = run("fabrictestsrc seed=5 is-live=true num-buffers=2 ! " SIZE);
    g_autoptr(Outcome) other = run("fabrictestsrc seed=6 num-buffers=2 ! " SIZE);

    fail_unless(difference(buffer_at(first, 1), 9, buffer_at(live, 1), 9) == 0);
    fail_unless(difference(buffer_at(first, 1), 9, buffer_at(other, 1), 9) > 1);
}
GST_END_TEST

GST_START_TEST(names_a_flaw_that_it_cannot_read)
{
    expect_error("fabrictestsrc flaws=\"spot:1,2,3,4;tear:1,2,3,4\"", "tear:1,2,3,4");
    expect_error("fabrictestsrc flaws=spot:1,2,0,4", "spot:1,2,0,4");
    expect_error("fabrictestsrc flaws=spot", "spot");
}
GST_END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_area_camera_sees_the_cloth_where_the_truth_says);
    tcase_add_test(tests, line_scan_frames_abut_and_each_flaw_is_told_once);
    tcase_add_test(tests, a_seed_gives_one_roll_live_or_not);
    tcase_add_test(tests, names_a_flaw_that_it_cannot_read);
}
