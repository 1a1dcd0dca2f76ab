#include "input.h"

G_DEFINE_FINAL_TYPE(FabInput, fab_input, GST_TYPE_PAD)

gboolean fab_input_note_event(FabInput *input, GstEvent *event)
{
    GstCaps *caps = NULL;

    switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_STREAM_START:
        gst_event_replace(&input->stream_start, event);
        return TRUE;
    case GST_EVENT_SEGMENT:
        gst_event_replace(&input->segment, event);
        return TRUE;
    case GST_EVENT_CAPS:
        gst_event_parse_caps(event, &caps);
        return gst_video_info_from_caps(&input->info, caps);
    default:
        return TRUE;
    }
}

static GstClockTime running_time(const FabInput *input, const GstBuffer *buffer)
{
    const GstSegment *segment = NULL;

    if (input->segment)
        gst_event_parse_segment(input->segment, &segment);
    if (!segment || segment->format != GST_FORMAT_TIME)
        return GST_CLOCK_TIME_NONE;
    return gst_segment_to_running_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
}

void fab_input_hold(FabInput *input, GstBuffer *buffer)
{
    GstClockTime time = running_time(input, buffer);

    /* A triggered camera gives no duration. */
    if (GST_BUFFER_DURATION_IS_VALID(buffer) && GST_BUFFER_DURATION(buffer) > 0)
        input->period = GST_BUFFER_DURATION(buffer);
    else if (GST_CLOCK_TIME_IS_VALID(time) && time > input->time)
        input->period = time - input->time;
    input->time = time;
    input->frame = buffer;
}

void fab_input_flush(FabInput *input)
{
    gst_clear_buffer(&input->frame);
    input->time = input->period = GST_CLOCK_TIME_NONE;
    input->flushing = input->ended = input->absent = input->stalled = FALSE;
}

void fab_input_reset(FabInput *input)
{
    fab_input_flush(input);
    gst_clear_event(&input->stream_start);
    gst_clear_event(&input->segment);
    gst_video_info_init(&input->info);
}

static void finalize(GObject *object)
{
    fab_input_reset(FAB_INPUT(object));
    G_OBJECT_CLASS(fab_input_parent_class)->finalize(object);
}

static void fab_input_class_init(FabInputClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = finalize;
}

static void fab_input_init(FabInput *input)
{
    fab_input_reset(input);
}
