#include "messages.h"

void fab_element_post_error(gpointer element, const GError *error)
{
    GQuark domain = GST_STREAM_ERROR;
    int code = GST_STREAM_ERROR_FAILED;

    if (error->domain == GST_STREAM_ERROR || error->domain == GST_RESOURCE_ERROR) {
        domain = error->domain;
        code = error->code;
    } else if (error->domain == G_FILE_ERROR) {
        domain = GST_RESOURCE_ERROR;
        code = error->code == G_FILE_ERROR_NOSPC   ? GST_RESOURCE_ERROR_NO_SPACE_LEFT
               : error->code == G_FILE_ERROR_NOENT ? GST_RESOURCE_ERROR_NOT_FOUND
                                                   : GST_RESOURCE_ERROR_FAILED;
    }
    gst_element_message_full(element, GST_MESSAGE_ERROR, domain, code, g_strdup(error->message),
                             NULL, __FILE__, GST_FUNCTION, __LINE__);
}

GstClockTime fab_stream_time(const GstSegment *segment, GstBuffer *buffer)
{
    if (segment->format != GST_FORMAT_TIME)
        return GST_BUFFER_PTS(buffer);
    return gst_segment_to_stream_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
}

void fab_element_post(gpointer element, const GstSegment *segment, GstBuffer *buffer,
                      GstStructure *fields)
{
    GstClockTime timestamp = GST_BUFFER_PTS(buffer);
    GstClockTime running_time =
        segment->format == GST_FORMAT_TIME
            ? gst_segment_to_running_time(segment, GST_FORMAT_TIME, timestamp)
            : timestamp;

    gst_structure_set(fields, "timestamp", G_TYPE_UINT64, timestamp, "stream-time", G_TYPE_UINT64,
                      fab_stream_time(segment, buffer), "running-time", G_TYPE_UINT64, running_time,
                      "duration", G_TYPE_UINT64, GST_BUFFER_DURATION(buffer), NULL);
    gst_element_post_message(element, gst_message_new_element(element, fields));
}
