/* icaseparate on several streams, all fed from this thread. */
#include "rig.h"

enum {
    SIDE = 64,
    PIXELS = SIDE * SIDE,
    MOST = 16
};

static GstElement *element;
static GstHarness *inputs[MOST];
static GstBus *bus;
static int count;
static guint8 sources[2][PIXELS];

static void add_input(const char *format)
{
    g_autofree char *pad = g_strdup_printf("sink_%d", count);
    inputs[count] = gst_harness_new_with_element(element, pad, count ? NULL : "src");
    rig_set_format(inputs[count++], format, SIDE, SIDE);
}

static void set_up(void)
{
    gst_init(NULL, NULL);
    element = gst_object_ref_sink(gst_element_factory_make("icaseparate", NULL));
    bus = gst_bus_new();
    gst_element_set_bus(element, bus);
    g_object_set(element, "timeout", 20 * GST_MSECOND, NULL);

    g_autofree guint8 *inked = print_render(&(Print){1, SIDE, SIDE, .inks = 1, .light = 1}, 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (gsize i = 0; i < PIXELS; i++) {
        sources[0][i] = inked[3 * i];
        sources[1][i] = g_rand_int_range(random, 100, 200);
    }
    count = 0;
}

static void tear_down(void)
{
    while (count > 0)
        gst_harness_teardown(inputs[--count]);
    gst_object_unref(element);
    gst_object_unref(bus);
}

static double mixture(int input, int pixel)
{
    double share = 0.3 + 0.4 * input / (count - 1);
    return share * sources[0][pixel] + (1 - share) * sources[1][pixel];
}

static GstBuffer *frame_for(int input, int number)
{
    guint8 pixels[PIXELS];
    for (int i = 0; i < PIXELS; i++)
        pixels[i] = (guint8)mixture(input, i);
    GstBuffer *buffer = gst_buffer_new_memdup(pixels, PIXELS);
    GST_BUFFER_PTS(buffer) = number * PERIOD;
    GST_BUFFER_DURATION(buffer) = PERIOD;
    return buffer;
}

static GstFlowReturn push(int input, int number)
{
    return gst_harness_push(inputs[input], frame_for(input, number));
}

/* A letter for each frame that has come out: its number from a, in capitals if it is black. */
static void assert_output(const char *expected)
{
    g_autoptr(GString) got = g_string_new("");
    while (gst_harness_buffers_in_queue(inputs[0]) > 0) {
        g_autoptr(GstBuffer) buffer = gst_harness_pull(inputs[0]);
        gboolean black = gst_buffer_memcmp(buffer, 0, "\0\0\0", 4) == 0;
        g_string_append_c(got, (black ? 'A' : 'a') + GST_BUFFER_PTS(buffer) / PERIOD);
    }
    ck_assert_str_eq(got->str, expected);
}

static void add_two(void)
{
    add_input("GRAY8");
    add_input("GRAY8");
}

START_TEST(recovers_the_sources_from_two_to_sixteen_streams)
{
    for (int i = 0; i < 2 + 7 * _i; i++)
        add_input("GRAY8");
    if (count == MOST) {
        ck_assert_ptr_null(gst_element_request_pad_simple(element, "sink_%u"));
        ck_assert(rig_was_told(bus, GST_MESSAGE_WARNING, "the limit is 16"));
    }
    for (int component = 0; component < 2; component++) {
        g_object_set(element, "component", component, NULL);
        for (int i = 1; i < count; i++)
            ck_assert_int_eq(push(i, component), GST_FLOW_OK);
        g_autofree guint8 *got = rig_pass(inputs[0], frame_for(0, component));
        ck_assert_double_gt(correlation(got, sources[component], PIXELS), 0.99);
    }
}

START_TEST(any_depth_in_either_order_goes_with_eight_bits)
{
    guint16 deep[PIXELS];
    add_input("GRAY8");
    add_input(_i % 2 ? "GRAY16_BE" : "GRAY16_LE");
    for (int i = 0; i < PIXELS; i++) {
        guint16 value = (guint16)((4 << _i / 2 * 2) * mixture(1, i));
        deep[i] = _i % 2 ? GUINT16_TO_BE(value) : GUINT16_TO_LE(value);
    }
    g_object_set(element, "component", 0, NULL);
    ck_assert_int_eq(gst_harness_push(inputs[1], gst_buffer_new_memdup(deep, sizeof deep)),
                     GST_FLOW_OK);
    g_autofree guint8 *got = rig_pass(inputs[0], frame_for(0, 0));
    ck_assert_double_gt(correlation(got, sources[0], PIXELS), 0.99);
}

START_TEST(the_noise_of_deep_cameras_in_the_dark_is_not_amplified)
{
    guint16 noise[PIXELS];
    add_input("GRAY16_LE");
    add_input("GRAY16_LE");
    for (int input = 0; input < 2; input++) {
        for (int i = 0; i < PIXELS; i++)
            noise[i] = GUINT16_TO_LE(sources[input][i] / 8);
        gst_harness_push(inputs[input], gst_buffer_new_memdup(noise, sizeof noise));
    }
    g_autoptr(GstBuffer) out = gst_harness_pull(inputs[0]);
    ck_assert_int_eq(gst_buffer_memcmp(out, 0, (guint16[PIXELS]){0}, sizeof noise), 0);
    ck_assert(rig_was_told(bus, GST_MESSAGE_WARNING, "dark or flat"));
}

START_TEST(a_gap_and_a_new_size_on_all_inputs_pass)
{
    add_two();
    for (int n = 0; n < 6; n++)
        for (int i = 0; i < 2; i++) {
            if (n == 4)
                rig_set_format(inputs[i], "GRAY8", SIDE / 2, 2 * SIDE);
            if (n == 2)
                ck_assert(gst_harness_push_event(inputs[i], gst_event_new_gap(n * PERIOD, PERIOD)));
            else
                ck_assert_int_eq(push(i, n), GST_FLOW_OK);
        }
    assert_output("abdef");
    ck_assert(!rig_was_told(bus, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR, ""));
}

START_TEST(frames_with_no_times_pair_in_order)
{
    add_two();
    g_object_set(element, "component", 0, NULL);
    for (int n = 0; n < 3; n++) {
        GstBuffer *frames[] = {frame_for(0, n), frame_for(1, n)};
        for (int i = 0; i < 2; i++)
            GST_BUFFER_PTS(frames[i]) = GST_BUFFER_DURATION(frames[i]) = GST_CLOCK_TIME_NONE;
        ck_assert_int_eq(gst_harness_push(inputs[1], frames[1]), GST_FLOW_OK);
        g_autofree guint8 *got = rig_pass(inputs[0], frames[0]);
        ck_assert_double_gt(correlation(got, sources[0], PIXELS), 0.99);
    }
}

START_TEST(different_sizes_are_an_error)
{
    add_two();
    rig_set_format(inputs[1], "GRAY8", SIDE / 2, SIDE);
    push(0, 0);
    ck_assert_int_eq(push(1, 0), GST_FLOW_ERROR);
    ck_assert(rig_was_told(bus, GST_MESSAGE_ERROR, "the first is 64x64, but number 2 is 32x64"));
}

START_TEST(a_lost_frame_goes_out_black_and_pairs_stay_right)
{
    add_two();
    for (int n = 0; n < 4; n++) {
        if (n != 1)
            push(_i, n);
        push(1 - _i, n);
    }
    assert_output("aBcd");
    ck_assert(rig_was_told(bus, GST_MESSAGE_WARNING, _i ? "sink_1 has no" : "sink_0 has no"));
}

START_TEST(a_stalled_camera_is_left_behind_and_taken_back)
{
    add_two();
    for (int n = 0; n < 7; n++) {
        if (n == 0 || n > 3)
            push(_i, n);
        ck_assert_int_eq(push(1 - _i, n), GST_FLOW_OK);
    }
    assert_output("aBCDefg");
}

/* A camera that returns is usually a little behind the one that went on. */
START_TEST(a_camera_that_comes_second_is_taken_back_too)
{
    add_two();
    for (int n = 0; n < 7; n++) {
        ck_assert_int_eq(push(1 - _i, n), GST_FLOW_OK);
        if (n == 0 || n > 3)
            push(_i, n);
    }
    assert_output("aBCDEfg");
}

START_TEST(a_stalled_file_is_an_error)
{
    add_two();
    gst_harness_set_live(inputs[0], FALSE);
    push(0, 0);
    ck_assert_int_eq(push(0, 1), GST_FLOW_ERROR);
    ck_assert(rig_was_told(bus, GST_MESSAGE_ERROR, "sink_1 has stalled"));
}

START_TEST(the_first_end_is_the_streams)
{
    add_two();
    push(0, 0);
    push(1, 0);
    push(1 - _i, 1);
    ck_assert(gst_harness_push_event(inputs[_i], gst_event_new_eos()));
    ck_assert(GST_PAD_IS_EOS(inputs[0]->sinkpad));
    ck_assert_int_eq(push(1 - _i, 2), GST_FLOW_EOS);
    assert_output("a");
    ck_assert(rig_was_told(bus, GST_MESSAGE_WARNING, "ended first"));
}

START_TEST(a_released_pad_is_not_waited_for)
{
    add_two();
    add_input("GRAY8");
    for (int i = 0; i < 3; i++)
        push(i, 0);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "sink_2");
    gst_element_release_request_pad(element, pad);
    push(0, 1);
    push(1, 1);
    assert_output("ab");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, recovers_the_sources_from_two_to_sixteen_streams, 0, 3);
    tcase_add_loop_test(tests, any_depth_in_either_order_goes_with_eight_bits, 0, 8);
    tcase_add_test(tests, the_noise_of_deep_cameras_in_the_dark_is_not_amplified);
    tcase_add_test(tests, a_gap_and_a_new_size_on_all_inputs_pass);
    tcase_add_test(tests, frames_with_no_times_pair_in_order);
    tcase_add_test(tests, different_sizes_are_an_error);
    tcase_add_loop_test(tests, a_lost_frame_goes_out_black_and_pairs_stay_right, 0, 2);
    tcase_add_loop_test(tests, a_stalled_camera_is_left_behind_and_taken_back, 0, 2);
    tcase_add_loop_test(tests, a_camera_that_comes_second_is_taken_back_too, 0, 2);
    tcase_add_test(tests, a_stalled_file_is_an_error);
    tcase_add_loop_test(tests, the_first_end_is_the_streams, 0, 2);
    tcase_add_test(tests, a_released_pad_is_not_waited_for);
}
