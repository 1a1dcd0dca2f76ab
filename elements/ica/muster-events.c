/* Turns the events of several inputs into those of one stream. */
#include "muster-private.h"

/* How long the first end of stream waits to learn whether the others end with it. */
#define END_GRACE (200 * G_TIME_SPAN_MILLISECOND)

/* Takes the event. It goes after every set that has been taken. */
static gboolean pass_on(FabMuster *muster, FabInput *input, GstEvent *event)
{
    FabInput *inputs[FAB_ICA_MAX_INPUTS + 1];

    while (muster->busy && !input->flushing)
        g_cond_wait(&muster->changed, &muster->lock);
    if (input->flushing) {
        gst_event_unref(event);
        return FALSE;
    }
    FabLead lead = fab_lead_of(input, fab_muster_list(muster, inputs));
    fab_muster_leave(muster);
    gboolean taken = muster->forward(muster->element, &lead, event);
    fab_lead_clear(&lead);
    fab_muster_return(muster);
    return taken;
}

static gboolean others_go_on(FabMuster *muster, const FabInput *ending)
{
    gint64 deadline = g_get_monotonic_time() + END_GRACE;
    gboolean undecided = FALSE;

    do {
        FabInput *inputs[FAB_ICA_MAX_INPUTS + 1];
        undecided = FALSE;
        for (int i = fab_muster_list(muster, inputs) - 1; i >= 0; i--) {
            if (inputs[i]->frame)
                return TRUE;
            undecided |= !inputs[i]->ended && !inputs[i]->stalled;
        }
    } while (undecided && !ending->flushing &&
             g_cond_wait_until(&muster->changed, &muster->lock, deadline));
    return FALSE;
}

/* Without one of its inputs nothing can be separated, so the first end is the stream's. */
static gboolean end(FabMuster *muster, FabInput *input, GstEvent *event)
{
    input->ended = TRUE;
    g_cond_broadcast(&muster->changed);
    gboolean early = !muster->ended && others_go_on(muster, input);
    if (muster->ended || input->flushing) {
        gst_event_unref(event);
        return !input->flushing;
    }

    muster->ended = TRUE;
    if (early) {
        g_mutex_unlock(&muster->lock);
        GST_ELEMENT_WARNING(muster->element, STREAM, FAILED,
                            ("the input on pad %s ended first: the rest of the others is not "
                             "separated",
                             GST_PAD_NAME(input)),
                            (NULL));
        g_mutex_lock(&muster->lock);
    }
    return pass_on(muster, input, event);
}

/* Downstream flushes from the first input's flush-start to the last one's flush-stop. */
static gboolean start_flush(FabMuster *muster, FabInput *input, GstEvent *event)
{
    g_mutex_lock(&muster->lock);
    gboolean first = !fab_muster_is_flushing(muster);
    input->flushing = TRUE;
    g_cond_broadcast(&muster->changed);
    g_mutex_unlock(&muster->lock);

    if (first)
        return gst_pad_push_event(muster->src, event);
    gst_event_unref(event);
    return TRUE;
}

static gboolean stop_flush(FabMuster *muster, FabInput *input, GstEvent *event)
{
    while (muster->busy)
        g_cond_wait(&muster->changed, &muster->lock);
    fab_input_flush(input);
    gst_clear_event(&input->segment);
    muster->ended = FALSE;
    muster->flow = GST_FLOW_OK;

    if (!fab_muster_is_flushing(muster))
        return pass_on(muster, input, event);
    gst_event_unref(event);
    return TRUE;
}

static gboolean take_in_turn(FabMuster *muster, FabInput *input, GstEvent *event,
                             GstClockTime timeout)
{
    FabInput *inputs[FAB_ICA_MAX_INPUTS + 1];

    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP)
        return stop_flush(muster, input, event);

    fab_muster_drain(muster, input, timeout);
    gst_clear_buffer(&input->frame);
    if (GST_EVENT_TYPE(event) == GST_EVENT_EOS)
        return end(muster, input, event);
    if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START && input->ended)
        muster->ended = input->ended = FALSE;

    gboolean understood = fab_input_note_event(input, event);
    if (understood && fab_muster_list(muster, inputs) > 0 && inputs[0] == input)
        return pass_on(muster, input, event);
    gst_event_unref(event);
    return understood;
}

gboolean fab_muster_sink_event(FabMuster *muster, FabInput *input, GstEvent *event,
                               GstClockTime timeout)
{
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_START)
        return start_flush(muster, input, event);
    if (!GST_EVENT_IS_SERIALIZED(event))
        return gst_pad_push_event(muster->src, event);

    g_mutex_lock(&muster->lock);
    gboolean taken = take_in_turn(muster, input, event, timeout);
    g_mutex_unlock(&muster->lock);
    return taken;
}

static void count_seek(FabMuster *muster, int change)
{
    g_mutex_lock(&muster->lock);
    muster->seeks += change;
    g_cond_broadcast(&muster->changed);
    g_mutex_unlock(&muster->lock);
}

gboolean fab_muster_src_event(FabMuster *muster, GstEvent *event)
{
    GstSeekFlags flags = GST_SEEK_FLAG_NONE;

    if (GST_EVENT_TYPE(event) == GST_EVENT_SEEK)
        gst_event_parse_seek(event, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
    int flushes = (flags & GST_SEEK_FLAG_FLUSH) != 0;

    count_seek(muster, flushes);
    gboolean taken = gst_pad_event_default(muster->src, GST_OBJECT(muster->element), event);
    count_seek(muster, -flushes);
    return taken;
}
