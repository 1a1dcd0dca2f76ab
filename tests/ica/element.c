/* icaseparate on one colour stream. */
#include "rig.h"

#include <math.h>

enum {
    WIDTH = 131,
    HEIGHT = 97,
    PIXELS = WIDTH * HEIGHT
};

static GstHarness *harness;
static GstElement *element;
static Print print;

static void set_up(void)
{
    harness = rig_new("icaseparate");
    element = gst_harness_find_element(harness, "icaseparate");
    print = (Print){1, WIDTH, HEIGHT, .inks = 1, .light = 1};
    rig_set_format(harness, "RGB", WIDTH, HEIGHT);
}

static void tear_down(void)
{
    gst_object_unref(element);
    gst_harness_teardown(harness);
}

static guint8 *pass(const char *format, int top)
{
    rig_set_format(harness, format, print.width, print.height);
    return rig_pass(harness, rig_frame(&print, top, format, 0));
}

static char *unmixing_text(void)
{
    g_auto(GValue) matrix = G_VALUE_INIT;
    g_object_get_property(G_OBJECT(element), "unmixing", &matrix);
    return gst_value_serialize(&matrix);
}

static gboolean is_black(const guint8 *pixels)
{
    return pixels[0] == 0 && memcmp(pixels, pixels + 1, PIXELS - 1) == 0;
}

static const char *const formats[] = {"BGR",  "BGRx",   "xRGB",      "GBR",       "Y444",
                                      "AYUV", "ARGB64", "RGBA64_BE", "Y444_16LE", "Y444_10LE",
                                      "I420", "NV12",   "YUY2",      "I420_10LE", "P010_10LE"};

/* The format also changes mid-stream. Subsampling blurs the colour at the print's edges. */
START_TEST(each_format_gives_the_same_component)
{
    g_autofree guint8 *expected = pass("RGB", 0), *got = pass(formats[_i], 0);
    ck_assert_double_gt(correlation(expected, got, PIXELS), _i < 10 ? 0.99 : 0.8);
    ck_assert(!rig_was_told(rig_bus, GST_MESSAGE_WARNING, ""));
}

START_TEST(low_bits_of_sixteen_need_no_setting)
{
    g_autofree guint8 *expected = pass("RGB", 0);
    GstBuffer *frame = rig_frame(&print, 0, "ARGB64", 0);
    GstMapInfo map;
    ck_assert(gst_buffer_map(frame, &map, GST_MAP_READWRITE));
    for (gsize i = 0; i < map.size / 2; i++)
        ((guint16 *)map.data)[i] >>= 2 * _i;
    gst_buffer_unmap(frame, &map);

    rig_set_format(harness, "ARGB64", WIDTH, HEIGHT);
    g_autofree guint8 *got = rig_pass(harness, frame);
    ck_assert_double_lt(mean_difference(expected, got, PIXELS), 1);
}

START_TEST(padded_rows_are_honoured)
{
    g_object_set(element, "freeze", TRUE, NULL);
    g_autofree guint8 *expected = pass("RGB", 0), *pixels = print_render(&print, 0);
    gsize row = 3 * WIDTH, offset[GST_VIDEO_MAX_PLANES] = {7};
    int stride[GST_VIDEO_MAX_PLANES] = {3 * WIDTH + 50};
    GstBuffer *frame = gst_buffer_new_allocate(NULL, offset[0] + HEIGHT * (gsize)stride[0], NULL);
    for (gsize y = 0; y < HEIGHT; y++)
        gst_buffer_fill(frame, offset[0] + y * stride[0], pixels + y * row, row);
    gst_buffer_add_video_meta_full(frame, 0, GST_VIDEO_FORMAT_RGB, WIDTH, HEIGHT, 1, offset,
                                   stride);

    g_autofree guint8 *got = rig_pass(harness, frame);
    ck_assert_mem_eq(expected, got, PIXELS);
}

START_TEST(side_by_side_holds_each_component)
{
    g_object_set(element, "freeze", TRUE, "side-by-side", TRUE, NULL);
    g_autofree guint8 *all = pass("RGB", 0);
    g_object_set(element, "side-by-side", FALSE, "component", _i, NULL);
    g_autofree guint8 *one = rig_pass(harness, rig_frame(&print, 0, "RGB", 1));
    for (gsize y = 0; y < HEIGHT; y++)
        ck_assert_mem_eq(all + (3 * y + _i) * WIDTH, one + y * WIDTH, WIDTH);
}

/* Hot, dead, and a run that is clipped in red, with each algorithm. They lie in the first rows. */
START_TEST(faulty_pixels_change_no_other)
{
    const int fault = _i % 3, spoilt = 2 * WIDTH;
    guint8 *shown[2];

    for (int faulty = 0; faulty < 2; faulty++) {
        GstBuffer *frame = rig_frame(&print, 0, "RGB", 0);
        for (int i = 0; i < 18 * faulty; i++)
            gst_buffer_memset(frame, (fault == 2 ? 3 : 43) * i, fault == 1 ? 0 : 255, 1);
        tear_down();
        set_up();
        g_object_set(element, "algorithm", _i / 3, NULL);
        shown[faulty] = rig_pass(harness, frame);
    }
    ck_assert_double_gt(correlation(shown[0] + spoilt, shown[1] + spoilt, PIXELS - spoilt), 0.98);
    g_free(shown[0]);
    g_free(shown[1]);
}

START_TEST(the_matrix_can_be_read_frozen_and_given_back)
{
    g_autofree guint8 *expected = pass("RGB", 0);
    g_autofree char *first = unmixing_text();
    g_free(pass("RGB", 20));
    g_autofree char *moved = unmixing_text();
    ck_assert_str_ne(first, moved);
    g_object_set(element, "freeze", TRUE, NULL);
    g_free(pass("RGB", 40));
    g_autofree char *frozen = unmixing_text();
    ck_assert_str_eq(moved, frozen);

    gst_util_set_object_arg(G_OBJECT(element), "unmixing", first);
    g_autofree guint8 *got = pass("RGB", 0);
    g_autofree char *given = unmixing_text();
    ck_assert_str_eq(first, given);
    ck_assert_double_lt(mean_difference(expected, got, PIXELS), 0.01);
}

START_TEST(a_matrix_that_does_not_fit_is_an_error)
{
    static const char *const cases[][2] = {{"<<1.0,0.0>,<0.0,1.0>>", "2 columns, but there are 3"},
                                           {"<<1.0,0.0,0.0>,<1.0>>", "equal length"},
                                           {"<<0.0,0.0,0.0>>", "none all zeros"}};
    gst_util_set_object_arg(G_OBJECT(element), "unmixing", cases[_i][0]);
    ck_assert_int_eq(gst_harness_push(harness, rig_frame(&print, 0, "RGB", 0)), GST_FLOW_ERROR);
    ck_assert(rig_was_told(rig_bus, GST_MESSAGE_ERROR, cases[_i][1]));
}

START_TEST(convergence_and_kurtosis_go_to_the_bus)
{
    g_object_set(element, "message-interval", 2, NULL);
    for (int n = 0; n < 3; n++)
        g_free(rig_pass(harness, rig_frame(&print, 0, "RGB", n)));
    for (int n = 0; n < 3; n += 2) {
        g_autoptr(GstMessage) message = gst_bus_pop_filtered(rig_bus, GST_MESSAGE_ELEMENT);
        const GstStructure *fields = gst_message_get_structure(message);
        gboolean converged = FALSE, restarted = FALSE;
        guint64 time = 0;
        ck_assert(gst_structure_get(fields, "converged", G_TYPE_BOOLEAN, &converged, "restarted",
                                    G_TYPE_BOOLEAN, &restarted, "stream-time", G_TYPE_UINT64, &time,
                                    NULL));
        ck_assert(converged && restarted == (n == 0) && time == n * PERIOD);
        const GValue *kurtosis = gst_structure_get_value(fields, "kurtosis");
        ck_assert_uint_eq(gst_value_array_get_size(kurtosis), 3);
        /* The weave has two levels. */
        ck_assert_double_lt(g_value_get_double(gst_value_array_get_value(kurtosis, 1)), -1);
    }
    ck_assert_ptr_null(gst_bus_pop_filtered(rig_bus, GST_MESSAGE_ELEMENT));
}

START_TEST(grey_sent_as_rgb_gives_one_component_and_one_warning)
{
    g_autofree guint8 *rgb = print_render(&print, 0);
    static guint8 grey[PIXELS], sent[PIXELS][4];
    for (gsize i = 0; i < PIXELS; i++)
        memset(sent[i], grey[i] = rgb[3 * i], sizeof sent[i]);
    rig_set_format(harness, "RGBx", WIDTH, HEIGHT);
    for (int n = 0; n < 3; n++) {
        g_autofree guint8 *got = rig_pass(harness, gst_buffer_new_memdup(sent, sizeof sent));
        ck_assert_double_gt(correlation(grey, got, PIXELS), 0.999);
        ck_assert_int_eq(rig_was_told(rig_bus, GST_MESSAGE_WARNING, "only 1 of 3"), n == 0);
    }
}

START_TEST(black_and_saturated_frames_stay_so)
{
    if (_i / 2)
        g_free(pass("RGB", 0));
    print.light = _i % 2 ? 20 : 0;
    g_autofree guint8 *got = pass("RGB", 0);
    for (int i = 0; i < PIXELS; i++)
        ck_assert_int_lt(ABS(got[i] - (_i % 2 ? 255 : 0)), 5);
    ck_assert(rig_was_told(rig_bus, GST_MESSAGE_WARNING, "dark or flat"));
}

START_TEST(a_half_black_frame_leaves_no_trace)
{
    g_autofree guint8 *before = pass("RGB", 0);
    for (int n = 0; n < 40; n++) {
        GstBuffer *frame = rig_frame(&print, 0, "RGB", n);
        gst_buffer_memset(frame, 0, 0, gst_buffer_get_size(frame) / 2);
        g_free(rig_pass(harness, frame));
    }
    g_autofree guint8 *after = pass("RGB", 0);
    ck_assert_double_lt(mean_difference(before, after, PIXELS), 2);
}

START_TEST(a_short_buffer_goes_out_black_with_a_warning)
{
    GstBuffer *frame = rig_frame(&print, 0, "RGB", 0);
    gst_buffer_set_size(frame, 1000);
    g_autofree guint8 *got = rig_pass(harness, frame), *next = pass("RGB", 0);
    ck_assert(is_black(got) && !is_black(next));
    ck_assert(rig_was_told(rig_bus, GST_MESSAGE_WARNING, "too short"));
}

START_TEST(odd_timestamps_pass_through)
{
    const GstClockTime times[] = {GST_SECOND, 0, GST_CLOCK_TIME_NONE, 0, 9000 * GST_SECOND};
    for (gsize i = 0; i < G_N_ELEMENTS(times); i++) {
        GstBuffer *frame = rig_frame(&print, 0, "RGB", 0);
        GST_BUFFER_PTS(frame) = times[i];
        GST_BUFFER_DURATION(frame) = GST_CLOCK_TIME_NONE;
        g_autoptr(GstBuffer) out = gst_harness_push_and_pull(harness, frame);
        ck_assert_uint_eq(GST_BUFFER_PTS(out), times[i]);
    }
}

START_TEST(the_solution_outlives_a_flush_and_a_new_size)
{
    GstSegment segment;
    g_object_set(element, "freeze", TRUE, NULL);
    g_free(pass("RGB", 0));
    g_autofree char *before = unmixing_text();

    gst_segment_init(&segment, GST_FORMAT_TIME);
    ck_assert(gst_harness_push_event(harness, gst_event_new_eos()));
    ck_assert(gst_harness_push_event(harness, gst_event_new_flush_start()));
    ck_assert(gst_harness_push_event(harness, gst_event_new_flush_stop(TRUE)));
    ck_assert(gst_harness_push_event(harness, gst_event_new_segment(&segment)));
    print.width = 64;
    g_free(pass("RGB", 500));
    g_autofree char *after = unmixing_text();
    ck_assert_str_eq(before, after);
}

START_TEST(a_frame_past_the_limit_is_refused_at_once)
{
    GstCaps *caps =
        gst_caps_from_string("video/x-raw,format=RGB,width=40000,height=8,framerate=0/1");
    gst_harness_push_event(harness, gst_event_new_caps(caps));
    gst_caps_unref(caps);
    ck_assert_int_ne(gst_harness_push(harness, gst_buffer_new()), GST_FLOW_OK);
    ck_assert(rig_was_told(rig_bus, GST_MESSAGE_ERROR, "32768"));
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, each_format_gives_the_same_component, 0, G_N_ELEMENTS(formats));
    tcase_add_loop_test(tests, low_bits_of_sixteen_need_no_setting, 0, 4);
    tcase_add_test(tests, padded_rows_are_honoured);
    tcase_add_loop_test(tests, side_by_side_holds_each_component, 0, 3);
    tcase_add_loop_test(tests, faulty_pixels_change_no_other, 0, 12);
    tcase_add_test(tests, the_matrix_can_be_read_frozen_and_given_back);
    tcase_add_loop_test(tests, a_matrix_that_does_not_fit_is_an_error, 0, 3);
    tcase_add_test(tests, convergence_and_kurtosis_go_to_the_bus);
    tcase_add_test(tests, grey_sent_as_rgb_gives_one_component_and_one_warning);
    tcase_add_loop_test(tests, black_and_saturated_frames_stay_so, 0, 4);
    tcase_add_test(tests, a_half_black_frame_leaves_no_trace);
    tcase_add_test(tests, a_short_buffer_goes_out_black_with_a_warning);
    tcase_add_test(tests, odd_timestamps_pass_through);
    tcase_add_test(tests, the_solution_outlives_a_flush_and_a_new_size);
    tcase_add_test(tests, a_frame_past_the_limit_is_refused_at_once);
}
