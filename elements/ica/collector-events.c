/* Turns the events of several inputs into those of one stream. */
#include "collector-private.h"

/* How long the first end of stream waits to learn whether the others end with it. */
#define END_GRACE (200 * G_TIME_SPAN_MILLISECOND)

/* Takes the event. It goes after every set that has been taken. */
static gboolean pass_on(FabCollector *collector, FabInput *input, GstEvent *event)
{
    FabInput *inputs[FAB_ICA_MAX_INPUTS + 1];

    while (collector->busy && !input->flushing)
        g_cond_wait(&collector->changed, &collector->lock);
    if (input->flushing) {
        gst_event_unref(event);
        return FALSE;
    }
    FabLead lead = fab_lead_of(input, fab_collector_list(collector, inputs));
    fab_collector_leave(collector);
    gboolean taken = collector->forward(collector->element, &lead, event);
    fab_lead_clear(&lead);
    fab_collector_return(collector);
    return taken;
}

static gboolean others_go_on(FabCollector *collector, const FabInput *ending)
{
    gint64 deadline = g_get_monotonic_time() + END_GRACE;
    gboolean undecided = FALSE;

    do {
        FabInput *inputs[FAB_ICA_MAX_INPUTS + 1];
        undecided = FALSE;
        for (int i = fab_collector_list(collector, inputs) - 1; i >= 0; i--) {
            if (inputs[i]->frame)
                return TRUE;
            undecided |= !inputs[i]->ended && !inputs[i]->stalled;
        }
    } while (undecided && !ending->flushing &&
             g_cond_wait_until(&collector->changed, &collector->lock, deadline));
    return FALSE;
}

/* Without one of its inputs nothing can be separated, so the first end is the stream's. */
static gboolean end(FabCollector *collector, FabInput *input, GstEvent *event)
{
    input->ended = TRUE;
    g_cond_broadcast(&collector->changed);
    gboolean early = !collector->ended && others_go_on(collector, input);
    if (collector->ended || input->flushing) {
        gst_event_unref(event);
        return !input->flushing;
    }

    collector->ended = TRUE;
    if (early) {
        g_mutex_unlock(&collector->lock);
        GST_ELEMENT_WARNING(collector->element, STREAM, FAILED,
                            ("the input on pad %s ended first: the rest of the others is not "
                             "separated",
                             GST_PAD_NAME(input)),
                            (NULL));
        g_mutex_lock(&collector->lock);
    }
    return pass_on(collector, input, event);
}

/* Downstream flushes from the first input's flush-start to the last one's flush-stop. */
static gboolean start_flush(FabCollector *collector, FabInput *input, GstEvent *event)
{
    g_mutex_lock(&collector->lock);
    gboolean first = !fab_collector_is_flushing(collector);
    input->flushing = TRUE;
    g_cond_broadcast(&collector->changed);
    g_mutex_unlock(&collector->lock);

    if (first)
        return gst_pad_push_event(collector->src, event);
    gst_event_unref(event);
    return TRUE;
}

static gboolean stop_flush(FabCollector *collector, FabInput *input, GstEvent *event)
{
    while (collector->busy)
        g_cond_wait(&collector->changed, &collector->lock);
    fab_input_flush(input);
    gst_clear_event(&input->segment);
    collector->ended = FALSE;
    collector->flow = GST_FLOW_OK;

    if (!fab_collector_is_flushing(collector))
        return pass_on(collector, input, event);
    gst_event_unref(event);
    return TRUE;
}

static gboolean take_in_turn(FabCollector *collector, FabInput *input, GstEvent *event,
                             GstClockTime timeout)
{
    FabInput *inputs[FAB_ICA_MAX_INPUTS + 1];

    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP)
        return stop_flush(collector, input, event);

    fab_collector_drain(collector, input, timeout);
    gst_clear_buffer(&input->frame);
    if (GST_EVENT_TYPE(event) == GST_EVENT_EOS)
        return end(collector, input, event);
    if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START && input->ended)
        collector->ended = input->ended = FALSE;

    gboolean understood = fab_input_note_event(input, event);
    if (understood && fab_collector_list(collector, inputs) > 0 && inputs[0] == input)
        return pass_on(collector, input, event);
    gst_event_unref(event);
    return understood;
}

gboolean fab_collector_sink_event(FabCollector *collector, FabInput *input, GstEvent *event,
                                  GstClockTime timeout)
{
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_START)
        return start_flush(collector, input, event);
    if (!GST_EVENT_IS_SERIALIZED(event))
        return gst_pad_push_event(collector->src, event);

    g_mutex_lock(&collector->lock);
    gboolean taken = take_in_turn(collector, input, event, timeout);
    g_mutex_unlock(&collector->lock);
    return taken;
}

static void count_seek(FabCollector *collector, int change)
{
    g_mutex_lock(&collector->lock);
    collector->seeks += change;
    g_cond_broadcast(&collector->changed);
    g_mutex_unlock(&collector->lock);
}

gboolean fab_collector_src_event(FabCollector *collector, GstEvent *event)
{
    GstSeekFlags flags = GST_SEEK_FLAG_NONE;

    if (GST_EVENT_TYPE(event) == GST_EVENT_SEEK)
        gst_event_parse_seek(event, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
    int flushes = (flags & GST_SEEK_FLAG_FLUSH) != 0;

    count_seek(collector, flushes);
    gboolean taken = gst_pad_event_default(collector->src, GST_OBJECT(collector->element), event);
    count_seek(collector, -flushes);
    return taken;
}
