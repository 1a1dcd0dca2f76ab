/* icaseparate in running pipelines. These also run under ThreadSanitizer. */
#include "rig.h"

#include <stdatomic.h>

#define GREY "video/x-raw,format=GRAY8,width=64,height=64"
#define SINK "fakesink name=sink sync=false signal-handoffs=true "

static atomic_int frames;

static void count_frame(GstElement *sink, GstBuffer *buffer, GstPad *pad, gpointer data)
{
    frames++;
}

/* Two sources in threads of their own, of so many frames each (-1: endless). */
static GstElement *two_streams(int first, int second)
{
    gst_init(NULL, NULL);
    g_autofree char *launch = g_strdup_printf(
        "icaseparate name=ica threads=2 ! " SINK "videotestsrc num-buffers=%d ! " GREY " ! ica. "
        "videotestsrc num-buffers=%d pattern=snow ! " GREY " ! ica.",
        first, second);
    GstElement *pipeline = gst_object_ref_sink(gst_parse_launch(launch, NULL));
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
    g_signal_connect(sink, "handoff", G_CALLBACK(count_frame), NULL);
    frames = 0;
    return pipeline;
}

static void finish(GstElement *pipeline)
{
    g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    ck_assert_int_eq(GST_MESSAGE_TYPE(message), GST_MESSAGE_EOS);
    gst_element_set_state(pipeline, GST_STATE_NULL);
}

static void await_state(GstElement *pipeline)
{
    ck_assert_int_eq(gst_element_get_state(pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
                     GST_STATE_CHANGE_SUCCESS);
}

START_TEST(several_pipelines_each_end_with_their_shorter_input)
{
    GstElement *pipelines[] = {two_streams(40, 40), two_streams(30, -1), two_streams(-1, 20),
                               two_streams(5, 0)};
    for (gsize i = 0; i < G_N_ELEMENTS(pipelines); i++)
        gst_element_set_state(pipelines[i], GST_STATE_PLAYING);
    for (gsize i = 0; i < G_N_ELEMENTS(pipelines); i++) {
        finish(pipelines[i]);
        gst_object_unref(pipelines[i]);
    }
    ck_assert_int_eq(frames, 90);
}

START_TEST(properties_change_while_playing)
{
    static const char *const changes[][2] = {
        {"algorithm", "infomax"}, {"side-by-side", "true"}, {"components", "1"},
        {"threads", "1"},         {"freeze", "true"},       {"unmixing", "<<1.0,0.5>,<0.0,1.0>>"},
        {"component", "1"},       {"components", "0"},      {"side-by-side", "false"},
        {"unmixing", "<>"},       {"freeze", "false"},      {"algorithm", "fastica"},
        {"threads", "2"},         {"component", "-1"},      {"timeout", "3000000000"}};
    g_autoptr(GstElement) pipeline = two_streams(300, 300);
    g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), "ica");

    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    for (gsize i = 0; frames < 300; i = (i + 1) % G_N_ELEMENTS(changes)) {
        g_auto(GValue) matrix = G_VALUE_INIT;
        gst_util_set_object_arg(G_OBJECT(element), changes[i][0], changes[i][1]);
        g_object_get_property(G_OBJECT(element), "unmixing", &matrix);
        ck_assert_uint_le(gst_value_array_get_size(&matrix), 2);
        ck_assert_ptr_null(gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_MESSAGE_ERROR));
        g_usleep(100);
    }
    gst_element_set_state(pipeline, GST_STATE_NULL);
}

START_TEST(starts_and_stops_500_times)
{
    g_autoptr(GstElement) pipeline = two_streams(10, 10);
    for (int cycle = 0; cycle < 500; cycle++) {
        gst_element_set_state(pipeline, GST_STATE_PLAYING);
        if (cycle % 2)
            await_state(pipeline);
        ck_assert_int_eq(gst_element_set_state(pipeline, GST_STATE_NULL), GST_STATE_CHANGE_SUCCESS);
    }
    frames = 0;
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    finish(pipeline);
    ck_assert_int_eq(frames, 10);
}

START_TEST(seeks_keep_the_inputs_in_step)
{
    g_autoptr(GstElement) pipeline = two_streams(-1, -1);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    for (int seek = 0; seek < 50; seek++) {
        await_state(pipeline);
        ck_assert(gst_element_seek_simple(pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                          seek % 7 * GST_SECOND));
    }
    gst_element_set_state(pipeline, GST_STATE_PAUSED);
    await_state(pipeline);
    ck_assert(gst_element_seek(pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET,
                               GST_SECOND, GST_SEEK_TYPE_SET, 2 * GST_SECOND));
    await_state(pipeline);
    ck_assert(
        !rig_was_told(GST_ELEMENT_BUS(pipeline), GST_MESSAGE_WARNING | GST_MESSAGE_ERROR, ""));
    frames = 0;
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    finish(pipeline);
    ck_assert_int_eq(frames, 30);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, several_pipelines_each_end_with_their_shorter_input);
    tcase_add_test(tests, properties_change_while_playing);
    tcase_add_test(tests, starts_and_stops_500_times);
    tcase_add_test(tests, seeks_keep_the_inputs_in_step);
}
