/* Frames as cameras really send them give the clean frame's result, or a reason. */
#include "rig.h"

static GstBuffer *inspect(const char *caps, GstBuffer *frame)
{
    g_autoptr(GstHarness) harness = harness_new("fabricinspect");
    g_autofree char *with_rate = g_strconcat(caps, ",framerate=0/1", NULL);

    gst_harness_set_src_caps_str(harness, with_rate);
    fail_unless_equals_int(gst_harness_push(harness, frame), GST_FLOW_OK);
    return gst_harness_pull(harness);
}

static void expect_clean_forms_result(const FabFindings *findings, double tolerance)
{
    g_autoptr(GstBuffer) clean = inspect(GREY_CAPS, holed_frame());
    const FabFindings *expected = fab_buffer_get_findings(clean);

    fail_unless_equals_int(findings->defect_count, 1);
    fail_unless(finds_at(findings, HOLE_X, HOLE_Y));
    fail_unless(fabsf(findings->score / expected->score - 1) <= tolerance, "%g is not %g",
                findings->score, expected->score);
}

GST_START_TEST(takes_every_format_that_it_offers)
{
    g_auto(GStrv) formats =
        g_strsplit(FAB_GREY_FORMATS ", " FAB_COLOUR_FORMATS ", " FAB_DEEP_COLOUR_FORMATS, ", ", -1);

    for (char **format = formats; *format; format++) {
        g_autoptr(Outcome) outcome =
            run(HOLED " num-buffers=1 ! video/x-raw,width=163,height=131 ! videoconvert "
                      "dither=none ! video/x-raw,format=%s ! fabricinspect heat-map=true mask=true",
                *format);
        fail_unless(finds_at(findings_at(outcome, 0), HOLE_X, HOLE_Y), "%s", *format);
        fail_unless(findings_at(outcome, 0)->defect_count == 1, "%s", *format);
    }
}
GST_END_TEST

/* Were grey's chroma misjudged, each change of brightness would pass for one of colour. */
GST_START_TEST(grey_has_no_tint_in_any_deep_format)
{
    g_auto(GStrv) formats = g_strsplit(FAB_DEEP_COLOUR_FORMATS, ", ", -1);

    for (char **format = formats; *format; format++) {
        g_autoptr(Outcome) outcome = run(CLOTH " light-drift=0.03 speed=100 num-buffers=8 ! " SIZE
                                               " ! videoconvert dither=none ! "
                                               "video/x-raw,format=%s ! fabricinspect",
                                         *format);
        fail_unless(outcome->warnings->len == 0, "%s: %s", *format, outcome->warnings->str);
    }
}
GST_END_TEST

GST_START_TEST(takes_any_bit_depth_in_either_byte_order)
{
    const int bits = 10 + __i__ / 2 * 2;
    const gboolean big_endian = __i__ % 2;
    g_autoptr(GstBuffer) grey = holed_frame();
    guint16 *deep = g_new(guint16, WIDTH * HEIGHT);
    GstMapInfo map;

    gst_buffer_map(grey, &map, GST_MAP_READ);
    for (gsize i = 0; i < map.size; i++) {
        guint16 level = (guint16)(map.data[i] << (bits - 8));
        deep[i] = big_endian ? GUINT16_TO_BE(level) : GUINT16_TO_LE(level);
    }
    gst_buffer_unmap(grey, &map);

    g_autoptr(GstBuffer) result =
        inspect(big_endian ? SIZE ",format=GRAY16_BE" : SIZE ",format=GRAY16_LE",
                gst_buffer_new_wrapped(deep, sizeof *deep * WIDTH * HEIGHT));
    expect_clean_forms_result(fab_buffer_get_findings(result), 0.02);

    /* The overlay shows it as bright as the 8-bit frame. */
    g_autoptr(GstBuffer) shown = inspect(GREY_CAPS, holed_frame());
    guint8 row[WIDTH];
    gst_buffer_extract(shown, (gsize)WIDTH * (HEIGHT - 1), row, WIDTH);
    fail_unless(gst_buffer_memcmp(result, (gsize)WIDTH * (HEIGHT - 1), row, WIDTH) == 0);
}
GST_END_TEST

GST_START_TEST(honours_a_padded_stride)
{
    gsize offsets[GST_VIDEO_MAX_PLANES] = {7};
    int strides[GST_VIDEO_MAX_PLANES] = {WIDTH + 37};
    g_autoptr(GstBuffer) tight = holed_frame();
    gsize size = offsets[0] + (gsize)strides[0] * HEIGHT;
    guint8 *pixels = memset(g_malloc(size), 255, size);

    for (gsize y = 0; y < HEIGHT; y++)
        gst_buffer_extract(tight, y * WIDTH, pixels + offsets[0] + y * strides[0], WIDTH);
    GstBuffer *padded = gst_buffer_new_wrapped(pixels, size);
    gst_buffer_add_video_meta_full(padded, 0, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT, 1, offsets,
                                   strides);

    g_autoptr(GstBuffer) result = inspect(GREY_CAPS, padded);
    expect_clean_forms_result(fab_buffer_get_findings(result), 0);
}
GST_END_TEST

static const struct {
    int width, height;
    guint8 level;
    FabVerdict verdict;
} blanks[] = {
    {WIDTH, HEIGHT, 0, FAB_VERDICT_TOO_DARK},   {WIDTH, HEIGHT, 255, FAB_VERDICT_SATURATED},
    {WIDTH, HEIGHT, 128, FAB_VERDICT_NO_CLOTH}, {4, 1, 128, FAB_VERDICT_TOO_SMALL},
    {2048, 8, 128, FAB_VERDICT_TOO_SMALL},
};

GST_START_TEST(a_frame_that_cannot_be_judged_says_why)
{
    const gsize size = (gsize)blanks[__i__].width * blanks[__i__].height;
    g_autofree char *caps = g_strdup_printf("video/x-raw,format=GRAY8,width=%d,height=%d",
                                            blanks[__i__].width, blanks[__i__].height);
    g_autoptr(GstBuffer) result = inspect(
        caps, gst_buffer_new_wrapped(memset(g_malloc(size), blanks[__i__].level, size), size));

    fail_unless_equals_int(fab_buffer_get_findings(result)->verdict, blanks[__i__].verdict);
}
GST_END_TEST

GST_START_TEST(a_half_black_frame_does_not_pass_for_clean_cloth)
{
    GstBuffer *frame = holed_frame();

    gst_buffer_memset(frame, (gsize)WIDTH * HEIGHT / 2, 0, (gsize)WIDTH * HEIGHT / 2);
    g_autoptr(GstBuffer) result = inspect(GREY_CAPS, frame);
    const FabFindings *findings = fab_buffer_get_findings(result);

    fail_unless(finds_at(findings, HOLE_X, HOLE_Y));
    fail_unless(findings->cloth.y + findings->cloth.height <= HEIGHT / 2 + 8 ||
                finds_at(findings, WIDTH / 2, HEIGHT * 3 / 4));
}
GST_END_TEST

GST_START_TEST(refuses_a_frame_past_the_limit_at_once)
{
    g_autoptr(GstHarness) harness = harness_new("fabricinspect");
    g_autoptr(GError) error = NULL;

    gst_harness_set_src_caps_str(harness,
                                 "video/x-raw,format=GRAY8,width=30000,height=30000,framerate=0/1");
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(harness_bus(harness), GST_MESSAGE_ERROR);
    fail_unless(message != NULL);
    gst_message_parse_error(message, &error, NULL);
    fail_unless(strstr(error->message, "30000") != NULL, "%s", error->message);
    expect_error("fabrictestsrc ! video/x-raw,width=30000,height=30000", "30000");
}
GST_END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, takes_every_format_that_it_offers);
    tcase_add_test(tests, grey_has_no_tint_in_any_deep_format);
    tcase_add_loop_test(tests, takes_any_bit_depth_in_either_byte_order, 0, 8);
    tcase_add_test(tests, honours_a_padded_stride);
    tcase_add_loop_test(tests, a_frame_that_cannot_be_judged_says_why, 0, G_N_ELEMENTS(blanks));
    tcase_add_test(tests, a_half_black_frame_does_not_pass_for_clean_cloth);
    tcase_add_test(tests, refuses_a_frame_past_the_limit_at_once);
}
