#include "collector-private.h"

/* A file may be slow to start, and loses nothing by waiting. */
#define FILE_PATIENCE 5

void fab_collector_init(FabCollector *collector)
{
    g_mutex_init(&collector->lock);
    g_cond_init(&collector->changed);
    collector->inputs = g_ptr_array_new_with_free_func(gst_object_unref);
    fab_collector_reset(collector);
}

void fab_collector_clear(FabCollector *collector)
{
    g_ptr_array_unref(collector->inputs);
    g_cond_clear(&collector->changed);
    g_mutex_clear(&collector->lock);
}

static FabInput *input_at(const FabCollector *collector, guint index)
{
    return g_ptr_array_index(collector->inputs, index);
}

/* Each requested pad is waited for. The one that is always there counts only if it is linked. */
int fab_collector_list(const FabCollector *collector, FabInput **inputs)
{
    int count = 0;
    for (guint i = 0; i < collector->inputs->len; i++)
        if (i > 0 || collector->inputs->len == 1 ||
            gst_pad_is_linked(GST_PAD(input_at(collector, i))))
            inputs[count++] = input_at(collector, i);
    return count;
}

gboolean fab_collector_add(FabCollector *collector, FabInput *input)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->lock);
    FabInput *inputs[FAB_ICA_MAX_INPUTS + 1];
    guint place = 0;

    if (fab_collector_list(collector, inputs) >= FAB_ICA_MAX_INPUTS)
        return FALSE;
    while (place < collector->inputs->len && input_at(collector, place)->number < input->number)
        place++;
    g_ptr_array_insert(collector->inputs, (int)place, gst_object_ref(input));
    return TRUE;
}

void fab_collector_remove(FabCollector *collector, FabInput *input)
{
    g_mutex_lock(&collector->lock);
    input->flushing = TRUE;
    g_ptr_array_remove(collector->inputs, input);
    g_cond_broadcast(&collector->changed);
    g_mutex_unlock(&collector->lock);
}

void fab_collector_interrupt(FabCollector *collector)
{
    g_mutex_lock(&collector->lock);
    for (guint i = 0; i < collector->inputs->len; i++)
        input_at(collector, i)->flushing = TRUE;
    g_cond_broadcast(&collector->changed);
    g_mutex_unlock(&collector->lock);
}

void fab_collector_reset(FabCollector *collector)
{
    g_mutex_lock(&collector->lock);
    for (guint i = 0; i < collector->inputs->len; i++)
        fab_input_reset(input_at(collector, i));
    collector->ended = FALSE;
    collector->time = GST_CLOCK_TIME_NONE;
    collector->flow = GST_FLOW_OK;
    g_mutex_unlock(&collector->lock);
}

gboolean fab_collector_is_flushing(const FabCollector *collector)
{
    for (guint i = 0; i < collector->inputs->len; i++)
        if (input_at(collector, i)->flushing)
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

void fab_collector_leave(FabCollector *collector)
{
    collector->busy = TRUE;
    g_cond_broadcast(&collector->changed);
    g_mutex_unlock(&collector->lock);
}

void fab_collector_return(FabCollector *collector)
{
    g_mutex_lock(&collector->lock);
    collector->busy = FALSE;
    g_cond_broadcast(&collector->changed);
}

static gboolean is_held_up(const FabCollector *collector)
{
    return collector->busy || collector->seeks > 0 || fab_collector_is_flushing(collector);
}

static gboolean has_set(const FabCollector *collector)
{
    FabInput *inputs[FAB_ICA_MAX_INPUTS + 1];
    gboolean any = FALSE;

    for (int i = fab_collector_list(collector, inputs) - 1; i >= 0; i--) {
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
static void take_set(FabCollector *collector, FabInput **inputs, int count, FabFrameSet *set)
{
    GstClockTime period = GST_CLOCK_TIME_NONE;

    collector->time = GST_CLOCK_TIME_NONE;
    for (int i = 0; i < count; i++)
        if (inputs[i]->frame) {
            collector->time = MIN(collector->time, inputs[i]->time);
            period = MIN(period, inputs[i]->period);
        }
    for (int i = 0; i < count; i++) {
        FabInput *input = inputs[i];
        input->absent = !input->frame || is_later(input->time, collector->time, period);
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

static void deliver_set(FabCollector *collector)
{
    FabInput *inputs[FAB_ICA_MAX_INPUTS + 1];
    int count = fab_collector_list(collector, inputs);
    FabFrameSet set = {0};
    GstFlowReturn flow = GST_FLOW_ERROR;

    take_set(collector, inputs, MIN(count, FAB_ICA_MAX_INPUTS), &set);
    fab_collector_leave(collector);
    if (count <= FAB_ICA_MAX_INPUTS)
        flow = collector->deliver(collector->element, &set);
    else /* "sink" was linked after the last pad was requested */
        GST_ELEMENT_ERROR(collector->element, CORE, PAD,
                          ("%d inputs are too many: the limit is %d", count, FAB_ICA_MAX_INPUTS),
                          (NULL));
    for (int i = 0; i < FAB_ICA_MAX_INPUTS; i++)
        gst_clear_buffer(&set.frames[i]);
    gst_clear_object(&set.absent);
    fab_lead_clear(&set.lead);
    fab_collector_return(collector);

    /* One input's flush must not stop another's thread, which nothing would start again. */
    collector->flow =
        flow == GST_FLOW_FLUSHING && fab_collector_is_flushing(collector) ? GST_FLOW_OK : flow;
}

static gboolean is_live(FabCollector *collector, FabInput *input)
{
    g_autoptr(GstQuery) query = gst_query_new_latency();
    gboolean live = FALSE;

    g_mutex_unlock(&collector->lock);
    if (gst_pad_peer_query(GST_PAD(input), query))
        gst_query_parse_latency(query, &live, NULL, NULL);
    g_mutex_lock(&collector->lock);
    return live;
}

/* Cameras go on without the silent inputs. Files would race to their end unread, so they stop. */
static gboolean give_up_waiting(FabCollector *collector, gboolean live, GstClockTime waited)
{
    FabInput *inputs[FAB_ICA_MAX_INPUTS + 1];

    for (int i = fab_collector_list(collector, inputs) - 1; i >= 0; i--) {
        if (inputs[i]->frame)
            continue;
        inputs[i]->stalled = live;
        if (!live) {
            g_autofree char *name = gst_pad_get_name(inputs[i]);
            fab_collector_leave(collector);
            GST_ELEMENT_ERROR(collector->element, STREAM, FAILED,
                              ("the input on pad %s has stalled: it gave no frame for %.1f s", name,
                               (double)waited / GST_SECOND),
                              (NULL));
            fab_collector_return(collector);
            return FALSE;
        }
    }
    return TRUE;
}

GstFlowReturn fab_collector_drain(FabCollector *collector, FabInput *input, GstClockTime timeout)
{
    GstClockTime waited = 0; /* for other inputs: time spent downstream does not count */
    gboolean asked = FALSE, live = TRUE;

    while (input->frame && !input->flushing && !collector->ended) {
        GstClockTime limit = live ? timeout : timeout * FILE_PATIENCE;
        if (is_held_up(collector)) {
            g_cond_wait(&collector->changed, &collector->lock);
        } else if (has_set(collector)) {
            deliver_set(collector);
        } else if (waited < limit) {
            gint64 began = g_get_monotonic_time();
            g_cond_wait_until(&collector->changed, &collector->lock,
                              began + 1 + (gint64)GST_TIME_AS_USECONDS(limit - waited));
            waited += (g_get_monotonic_time() - began) * GST_USECOND;
        } else if (!asked) {
            live = is_live(collector, input);
            asked = TRUE;
        } else if (!give_up_waiting(collector, live, waited)) {
            gst_clear_buffer(&input->frame);
            return GST_FLOW_ERROR;
        }
    }
    return input->flushing ? GST_FLOW_FLUSHING : collector->ended ? GST_FLOW_EOS : GST_FLOW_OK;
}

/* A frame whose moment has gone out without it is of no use. If it is not far behind, its input
 * is worth waiting for again. */
static void drop_if_late(FabCollector *collector, FabInput *input, GstClockTime timeout)
{
    gboolean late =
        input->absent && GST_CLOCK_TIME_IS_VALID(collector->time) && input->time <= collector->time;

    if (late)
        gst_clear_buffer(&input->frame);
    if (!late || collector->time - input->time < timeout / 2)
        input->stalled = FALSE;
}

GstFlowReturn fab_collector_chain(FabCollector *collector, FabInput *input, GstBuffer *buffer,
                                  GstClockTime timeout)
{
    g_mutex_lock(&collector->lock);
    GstFlowReturn flow = fab_collector_drain(collector, input, timeout);
    if (flow == GST_FLOW_OK && input->info.width == 0)
        flow = GST_FLOW_NOT_NEGOTIATED;

    if (flow == GST_FLOW_OK) {
        fab_input_hold(input, g_steal_pointer(&buffer));
        drop_if_late(collector, input, timeout);
        g_cond_broadcast(&collector->changed);
        while (!collector->ended && !is_held_up(collector) && has_set(collector))
            deliver_set(collector);
        flow = input->flushing ? GST_FLOW_FLUSHING : collector->flow;
    }
    g_mutex_unlock(&collector->lock);
    gst_clear_buffer(&buffer);
    return flow;
}
