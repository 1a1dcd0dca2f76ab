#include "muster-private.h"

/* A file may be slow to start, and loses nothing by waiting. */
#define FILE_PATIENCE 5

void fab_muster_init(FabMuster *muster)
{
    g_mutex_init(&muster->lock);
    g_cond_init(&muster->changed);
    muster->inputs = g_ptr_array_new_with_free_func(gst_object_unref);
    fab_muster_reset(muster);
}

void fab_muster_clear(FabMuster *muster)
{
    g_ptr_array_unref(muster->inputs);
    g_cond_clear(&muster->changed);
    g_mutex_clear(&muster->lock);
}

static FabInput *input_at(const FabMuster *muster, guint index)
{
    return g_ptr_array_index(muster->inputs, index);
}

/* Each requested pad is waited for. The one that is always there counts only if it is linked. */
int fab_muster_list(const FabMuster *muster, FabInput **inputs)
{
    int count = 0;
    for (guint i = 0; i < muster->inputs->len; i++)
        if (i > 0 || muster->inputs->len == 1 || gst_pad_is_linked(GST_PAD(input_at(muster, i))))
            inputs[count++] = input_at(muster, i);
    return count;
}

gboolean fab_muster_add(FabMuster *muster, FabInput *input)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&muster->lock);
    FabInput *inputs[FAB_ICA_MAX_INPUTS + 1];
    guint place = 0;

    if (fab_muster_list(muster, inputs) >= FAB_ICA_MAX_INPUTS)
        return FALSE;
    while (place < muster->inputs->len && input_at(muster, place)->number < input->number)
        place++;
    g_ptr_array_insert(muster->inputs, (int)place, gst_object_ref(input));
    return TRUE;
}

void fab_muster_remove(FabMuster *muster, FabInput *input)
{
    g_mutex_lock(&muster->lock);
    input->flushing = TRUE;
    g_ptr_array_remove(muster->inputs, input);
    g_cond_broadcast(&muster->changed);
    g_mutex_unlock(&muster->lock);
}

void fab_muster_interrupt(FabMuster *muster)
{
    g_mutex_lock(&muster->lock);
    for (guint i = 0; i < muster->inputs->len; i++)
        input_at(muster, i)->flushing = TRUE;
    g_cond_broadcast(&muster->changed);
    g_mutex_unlock(&muster->lock);
}

void fab_muster_reset(FabMuster *muster)
{
    g_mutex_lock(&muster->lock);
    for (guint i = 0; i < muster->inputs->len; i++)
        fab_input_reset(input_at(muster, i));
    muster->ended = FALSE;
    muster->time = GST_CLOCK_TIME_NONE;
    muster->flow = GST_FLOW_OK;
    g_mutex_unlock(&muster->lock);
}

gboolean fab_muster_is_flushing(const FabMuster *muster)
{
    for (guint i = 0; i < muster->inputs->len; i++)
        if (input_at(muster, i)->flushing)
            return TRUE;
    return FALSE;
}

FabLead fab_lead_of(const FabInput *input, int inputs)
{
    FabLead lead = {inputs, .info = input->info};
    gst_event_replace(&lead.stream_start, input->stream_start);
    gst_event_replace(&lead.segment, input->segment);
    return lead;
}

void fab_lead_clear(FabLead *lead)
{
    gst_clear_event(&lead->stream_start);
    gst_clear_event(&lead->segment);
}

void fab_muster_leave(FabMuster *muster)
{
    muster->busy = TRUE;
    g_cond_broadcast(&muster->changed);
    g_mutex_unlock(&muster->lock);
}

void fab_muster_return(FabMuster *muster)
{
    g_mutex_lock(&muster->lock);
    muster->busy = FALSE;
    g_cond_broadcast(&muster->changed);
}

static gboolean is_held_up(const FabMuster *muster)
{
    return muster->busy || muster->seeks > 0 || fab_muster_is_flushing(muster);
}

static gboolean has_set(const FabMuster *muster)
{
    FabInput *inputs[FAB_ICA_MAX_INPUTS + 1];
    gboolean any = FALSE;

    for (int i = fab_muster_list(muster, inputs) - 1; i >= 0; i--) {
        if (!inputs[i]->frame && !inputs[i]->stalled)
            return FALSE;
        any |= inputs[i]->frame != NULL;
    }
    return any;
}

/* More than half a period, so that cameras half a period apart do not keep changing partners. */
static gboolean is_later(GstClockTime time, GstClockTime than, GstClockTime period)
{
    return GST_CLOCK_TIME_IS_VALID(time) && GST_CLOCK_TIME_IS_VALID(period) && time > than &&
           time - than > period / 4 * 3;
}

/* The oldest frame, and those of its moment. Frames with no times go together in order. */
static void take_set(FabMuster *muster, FabInput **inputs, int count, FabFrameSet *set)
{
    GstClockTime period = GST_CLOCK_TIME_NONE;

    muster->time = GST_CLOCK_TIME_NONE;
    for (int i = 0; i < count; i++)
        if (inputs[i]->frame) {
            muster->time = MIN(muster->time, inputs[i]->time);
            period = MIN(period, inputs[i]->period);
        }
    for (int i = 0; i < count; i++) {
        FabInput *input = inputs[i];
        input->absent = !input->frame || is_later(input->time, muster->time, period);
        if (input->absent) {
            gst_object_replace((GstObject **)&set->absent, GST_OBJECT(input));
            continue;
        }
        set->infos[i] = input->info;
        set->frames[i] = g_steal_pointer(&input->frame);
        if (!set->first) {
            set->first = set->frames[i];
            set->lead = fab_lead_of(input, count);
        }
    }
}

static void deliver_set(FabMuster *muster)
{
    FabInput *inputs[FAB_ICA_MAX_INPUTS + 1];
    int count = fab_muster_list(muster, inputs);
    FabFrameSet set = {0};
    GstFlowReturn flow = GST_FLOW_ERROR;

    take_set(muster, inputs, MIN(count, FAB_ICA_MAX_INPUTS), &set);
    fab_muster_leave(muster);
    if (count <= FAB_ICA_MAX_INPUTS)
        flow = muster->deliver(muster->element, &set);
    else /* "sink" was linked after the last pad was requested */
        GST_ELEMENT_ERROR(muster->element, CORE, PAD,
                          ("%d inputs are too many: the limit is %d", count, FAB_ICA_MAX_INPUTS),
                          (NULL));
    for (int i = 0; i < FAB_ICA_MAX_INPUTS; i++)
        gst_clear_buffer(&set.frames[i]);
    gst_clear_object(&set.absent);
    fab_lead_clear(&set.lead);
    fab_muster_return(muster);

    /* One input's flush must not stop another's thread, which nothing would start again. */
    muster->flow = flow == GST_FLOW_FLUSHING && fab_muster_is_flushing(muster) ? GST_FLOW_OK : flow;
}

static gboolean is_live(FabMuster *muster, FabInput *input)
{
    g_autoptr(GstQuery) query = gst_query_new_latency();
    gboolean live = FALSE;

    g_mutex_unlock(&muster->lock);
    if (gst_pad_peer_query(GST_PAD(input), query))
        gst_query_parse_latency(query, &live, NULL, NULL);
    g_mutex_lock(&muster->lock);
    return live;
}

/* Cameras go on without the silent inputs. Files would race to their end unread, so they stop. */
static gboolean give_up_waiting(FabMuster *muster, gboolean live, GstClockTime waited)
{
    FabInput *inputs[FAB_ICA_MAX_INPUTS + 1];

    for (int i = fab_muster_list(muster, inputs) - 1; i >= 0; i--) {
        if (inputs[i]->frame)
            continue;
        inputs[i]->stalled = live;
        if (!live) {
            g_autofree char *name = gst_pad_get_name(inputs[i]);
            fab_muster_leave(muster);
            GST_ELEMENT_ERROR(muster->element, STREAM, FAILED,
                              ("the input on pad %s has stalled: it gave no frame for %.1f s", name,
                               (double)waited / GST_SECOND),
                              (NULL));
            fab_muster_return(muster);
            return FALSE;
        }
    }
    return TRUE;
}

GstFlowReturn fab_muster_drain(FabMuster *muster, FabInput *input, GstClockTime timeout)
{
    GstClockTime waited = 0; /* for other inputs: time spent downstream does not count */
    gboolean asked = FALSE, live = TRUE;

    while (input->frame && !input->flushing && !muster->ended) {
        GstClockTime limit = live ? timeout : timeout * FILE_PATIENCE;
        if (is_held_up(muster)) {
            g_cond_wait(&muster->changed, &muster->lock);
        } else if (has_set(muster)) {
            deliver_set(muster);
        } else if (waited < limit) {
            gint64 began = g_get_monotonic_time();
            g_cond_wait_until(&muster->changed, &muster->lock,
                              began + 1 + (gint64)GST_TIME_AS_USECONDS(limit - waited));
            waited += (g_get_monotonic_time() - began) * GST_USECOND;
        } else if (!asked) {
            live = is_live(muster, input);
            asked = TRUE;
        } else if (!give_up_waiting(muster, live, waited)) {
            gst_clear_buffer(&input->frame);
            return GST_FLOW_ERROR;
        }
    }
    return input->flushing ? GST_FLOW_FLUSHING : muster->ended ? GST_FLOW_EOS : GST_FLOW_OK;
}

/* A frame whose moment has gone out without it is of no use. If it is not far behind, its input
 * is worth waiting for again. */
static void drop_if_late(FabMuster *muster, FabInput *input, GstClockTime timeout)
{
    gboolean late =
        input->absent && GST_CLOCK_TIME_IS_VALID(muster->time) && input->time <= muster->time;

    if (late)
        gst_clear_buffer(&input->frame);
    if (!late || muster->time - input->time < timeout / 2)
        input->stalled = FALSE;
}

GstFlowReturn fab_muster_chain(FabMuster *muster, FabInput *input, GstBuffer *buffer,
                               GstClockTime timeout)
{
    g_mutex_lock(&muster->lock);
    GstFlowReturn flow = fab_muster_drain(muster, input, timeout);
    if (flow == GST_FLOW_OK && input->info.width == 0)
        flow = GST_FLOW_NOT_NEGOTIATED;

    if (flow == GST_FLOW_OK) {
        fab_input_hold(input, g_steal_pointer(&buffer));
        drop_if_late(muster, input, timeout);
        g_cond_broadcast(&muster->changed);
        while (!muster->ended && !is_held_up(muster) && has_set(muster))
            deliver_set(muster);
        flow = input->flushing ? GST_FLOW_FLUSHING : muster->flow;
    }
    g_mutex_unlock(&muster->lock);
    gst_clear_buffer(&buffer);
    return flow;
}
