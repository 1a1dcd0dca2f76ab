/* defectoverlay: what it draws, and that it draws in the right place or says why not. */
#include "rig.h"

#define ANALYSED HOLED " num-buffers=2 ! " SIZE ",pixel-aspect-ratio=1/1 ! " CHAIN
#define NOTHING "boxes=false outlines=false scores=false status=false"
#define AS_RGB "videoconvert ! video/x-raw,format=RGB"

typedef struct {
    int count;
    double x, y;
} Ink;

/* The coloured pixels of the last frame, which is RGB, and their centre. */
static Ink find_ink(const Outcome *outcome)
{
    GstSample *sample = outcome->samples->pdata[outcome->samples->len - 1];
    GstVideoInfo info;
    GstVideoFrame frame;
    Ink ink = {0};

    gst_video_info_from_caps(&info, gst_sample_get_caps(sample));
    fail_unless(fab_video_frame_map(&frame, &info, gst_sample_get_buffer(sample), GST_MAP_READ));
    for (int y = 0; y < info.height; y++) {
        const guint8 *pixel = (guint8 *)frame.data[0] + (gssize)y * frame.info.stride[0];
        for (int x = 0; x < info.width; x++, pixel += 3)
            if (abs(pixel[0] - pixel[2]) > 30)
                ink = (Ink){ink.count + 1, ink.x + x, ink.y + y};
    }
    gst_video_frame_unmap(&frame);
    return (Ink){ink.count, ink.x / MAX(ink.count, 1), ink.y / MAX(ink.count, 1)};
}

static void expect_ink_at(const Outcome *outcome, double x, double y)
{
    Ink ink = find_ink(outcome);

    fail_unless(ink.count > 10 && hypot(ink.x - x, ink.y - y) < 5, "%d pixels around %.0f,%.0f",
                ink.count, ink.x, ink.y);
    fail_unless_equals_string(outcome->warnings->str, "");
}

static const char *const layers[] = {"boxes", "outlines", "mask", "heat-map"};

GST_START_TEST(each_layer_lies_on_the_defect)
{
    g_autoptr(Outcome) plain =
        run(ANALYSED " ! defectoverlay " NOTHING " %s=true ! " AS_RGB, layers[__i__]);
    g_autoptr(Outcome) small =
        run(ANALYSED " ! videoscale ! video/x-raw,width=128,height=96 ! defectoverlay " NOTHING
                     " %s=true ! " AS_RGB,
            layers[__i__]);

    expect_ink_at(plain, HOLE_X, HOLE_Y);
    expect_ink_at(small, HOLE_X / 2.0, HOLE_Y / 2.0);
}
GST_END_TEST

GST_START_TEST(writes_scores_and_status_only_when_asked)
{
    g_autoptr(Outcome) nothing = run(ANALYSED " ! defectoverlay " NOTHING " ! " AS_RGB);
    g_autoptr(Outcome) scores = run(ANALYSED " ! defectoverlay " NOTHING " scores=true ! " AS_RGB);
    g_autoptr(Outcome) status = run(ANALYSED " ! defectoverlay " NOTHING " status=true ! " AS_RGB);

    fail_unless_equals_int(find_ink(nothing).count, 0);
    fail_unless(fabs(find_ink(scores).x - HOLE_X) < 20 && fabs(find_ink(scores).y - HOLE_Y) < 40);
    fail_unless(find_ink(status).count > 500 && find_ink(status).y < 16);
}
GST_END_TEST

static const char *const routes[][2] = {
    {"GRAY8", "NV12"},          {"GRAY8", "Y444"},          {"GRAY16_LE", "BGRA"},
    {"GRAY16_BE", "RGB"},       {"YUY2", "YUY2"},           {"Y41B", "Y41B"},
    {"xBGR", "xBGR"},           {"P010_10LE", "P010_10LE"}, {"I420_10LE", "I420_10LE"},
    {"RGBA64_BE", "RGBA64_BE"},
};

GST_START_TEST(draws_in_colour_in_any_format)
{
    g_autoptr(Outcome) outcome =
        run(ANALYSED " ! videoconvert ! video/x-raw,format=%s ! defectoverlay " NOTHING
                     " boxes=true ! video/x-raw,format=%s ! " AS_RGB,
            routes[__i__][0], routes[__i__][1]);

    expect_ink_at(outcome, HOLE_X, HOLE_Y);
}
GST_END_TEST

static gboolean same_pixels(const Outcome *a, const Outcome *b)
{
    guint8 pixels[WIDTH * HEIGHT];

    gst_buffer_extract(buffer_at(a, 1), 0, pixels, sizeof pixels);
    return gst_buffer_memcmp(buffer_at(b, 1), 0, pixels, sizeof pixels) == 0;
}

GST_START_TEST(stays_grey_if_it_must_and_spares_the_other_branch)
{
    g_autoptr(Outcome) camera = run(ANALYSED);
    g_autoptr(Outcome) drawn = run(ANALYSED " ! defectoverlay ! video/x-raw,format=GRAY8");
    g_autoptr(Outcome) other = run(ANALYSED " ! tee name=t ! queue ! defectoverlay ! "
                                            "video/x-raw,format=GRAY8 ! fakesink async=false t.");

    fail_if(same_pixels(camera, drawn));
    fail_unless(same_pixels(camera, other));
}
GST_END_TEST

static const struct {
    const char *elements;
    double x, y;
    gboolean says_how; /* before GStreamer 1.28 */
} moves[] = {
    {"tee ! queue ! videoconvert ! video/x-raw,format=BGRx", HOLE_X, HOLE_Y, TRUE},
    {"videoscale ! video/x-raw,width=512,height=384 ! videoscale ! "
     "video/x-raw,width=384,height=288",
     HOLE_X * 1.5, HOLE_Y * 1.5, TRUE},
    {"videoscale add-borders=false ! video/x-raw,width=256,height=384,pixel-aspect-ratio=1/1",
     HOLE_X, HOLE_Y * 2, TRUE},
    {"videoscale ! video/x-raw,width=256,height=384,pixel-aspect-ratio=1/1", HOLE_X, HOLE_Y + 96,
     TRUE},
    {"videocrop left=30 top=20", HOLE_X - 30, HOLE_Y - 20},
    {"videoflip video-direction=horiz", WIDTH - HOLE_X, HOLE_Y},
    {"videoflip video-direction=90r", HEIGHT - HOLE_Y, HOLE_X},
    {"videoflip video-direction=180 ! videocrop left=100", WIDTH - HOLE_X - 100, HEIGHT - HOLE_Y},
};

GST_START_TEST(follows_the_picture_or_says_why_not)
{
    g_autoptr(Outcome) outcome =
        run(ANALYSED " ! %s ! defectoverlay " NOTHING " mask=true heat-map=true ! " AS_RGB,
            moves[__i__].elements);

    if (moves[__i__].says_how || GST_CHECK_VERSION(1, 28, 0)) {
        expect_ink_at(outcome, moves[__i__].x, moves[__i__].y);
    } else {
        fail_unless(g_str_has_prefix(outcome->warnings->str, "cannot draw the defects"));
        fail_unless(find_ink(outcome).count > 0 && find_ink(outcome).y < 8,
                    "only the status line may be drawn");
    }
    fail_unless(finds_at(findings_at(outcome, 1), HOLE_X, HOLE_Y));
}
GST_END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_layer_lies_on_the_defect, 0, G_N_ELEMENTS(layers));
    tcase_add_test(tests, writes_scores_and_status_only_when_asked);
    tcase_add_loop_test(tests, draws_in_colour_in_any_format, 0, G_N_ELEMENTS(routes));
    tcase_add_test(tests, stays_grey_if_it_must_and_spares_the_other_branch);
    tcase_add_loop_test(tests, follows_the_picture_or_says_why_not, 0, G_N_ELEMENTS(moves));
}
