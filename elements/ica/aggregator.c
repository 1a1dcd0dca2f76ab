#include "aggregator.h"

#include "elements/common/analyser.h"
#include "elements/common/fields.h"

#define DEFAULT_TIMEOUT (2 * GST_SECOND)
#define LONGEST_TIMEOUT (86400 * GST_SECOND)
#define PROP_TIMEOUT 1

/* Colour comes first, for a source that can give either. */
#define INPUT_CAPS GST_VIDEO_CAPS_MAKE("{ BGRx, RGB }") "; " GST_VIDEO_CAPS_MAKE(FAB_FORMATS)

typedef struct {
    FabCollector collector;
    FabOutput output;
    /* Under the object's lock. */
    GstClockTime timeout;
    guint64 next_number;
} FabAggregatorPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(FabAggregator, fab_aggregator, GST_TYPE_ELEMENT)

static FabAggregatorPrivate *private_of(gpointer self)
{
    return fab_aggregator_get_instance_private(self);
}

static GstClockTime timeout_of(gpointer self)
{
    GST_OBJECT_LOCK(self);
    GstClockTime timeout = private_of(self)->timeout;
    GST_OBJECT_UNLOCK(self);
    return timeout;
}

static int tiles_for(gpointer self, const FabLead *lead)
{
    int sources = lead->inputs == 1 && !GST_VIDEO_INFO_IS_GRAY(&lead->info) ? 3 : lead->inputs;
    return FAB_AGGREGATOR_GET_CLASS(self)->count_tiles(self, sources);
}

static GstFlowReturn deliver(GstElement *element, const FabFrameSet *set)
{
    FabOutput *output = &private_of(element)->output;
    FabAggregate aggregate = {set, &output->segment, .tiles = tiles_for(element, &set->lead)};
    g_autoptr(GstBuffer) buffer = NULL;
    g_autoptr(GError) error = NULL;

    GstFlowReturn flow = fab_output_follow(output, &set->lead, aggregate.tiles);
    if (flow == GST_FLOW_OK)
        flow = fab_output_acquire(output, set->first, &buffer);
    if (flow != GST_FLOW_OK)
        return flow;
    if (!fab_video_frame_map(&aggregate.frame, &output->info, buffer, GST_MAP_WRITE))
        return GST_FLOW_ERROR;

    gboolean done =
        FAB_AGGREGATOR_GET_CLASS(element)->process(FAB_AGGREGATOR(element), &aggregate, &error);
    gst_video_frame_unmap(&aggregate.frame);
    if (done)
        return gst_pad_push(output->pad, g_steal_pointer(&buffer));
    fab_element_post_error(element, error);
    return GST_FLOW_ERROR;
}

static gboolean forward(GstElement *element, const FabLead *lead, GstEvent *event)
{
    return fab_output_forward(&private_of(element)->output, lead, tiles_for(element, lead), event);
}

static GstFlowReturn chain(GstPad *pad, GstObject *self, GstBuffer *buffer)
{
    return fab_collector_chain(&private_of(self)->collector, FAB_INPUT(pad), buffer,
                               timeout_of(self));
}

static gboolean sink_event(GstPad *pad, GstObject *self, GstEvent *event)
{
    return fab_collector_sink_event(&private_of(self)->collector, FAB_INPUT(pad), event,
                                    timeout_of(self));
}

static gboolean src_event(GstPad *pad, GstObject *self, GstEvent *event)
{
    return fab_collector_src_event(&private_of(self)->collector, event);
}

static gboolean sink_query(GstPad *pad, GstObject *self, GstQuery *query)
{
    if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS) {
        GstCaps *filter = NULL;
        gboolean tiled = FAB_AGGREGATOR_GET_CLASS(self)->count_tiles(FAB_AGGREGATOR(self), 2) > 1;
        gst_query_parse_caps(query, &filter);
        g_autoptr(GstCaps) caps =
            fab_output_input_caps(&private_of(self)->output, pad, tiled, filter);
        gst_query_set_caps_result(query, caps);
        return TRUE;
    }
    if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION)
        gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    /* No input buffer goes downstream, so there is nothing there to drain or allocate for. */
    return GST_QUERY_IS_SERIALIZED(query) || gst_pad_query_default(pad, self, query);
}

static GstPad *add_input(GstElement *element, GstPadTemplate *template, const char *name,
                         gint64 number)
{
    FabCollector *collector = &private_of(element)->collector;
    g_autoptr(FabInput) input = gst_object_ref_sink(g_object_new(
        FAB_TYPE_INPUT, "name", name, "direction", GST_PAD_SINK, "template", template, NULL));
    GstPad *pad = GST_PAD(input);

    input->number = number;
    gst_pad_set_chain_function(pad, chain);
    gst_pad_set_event_function(pad, sink_event);
    gst_pad_set_query_function(pad, sink_query);
    GST_PAD_SET_ACCEPT_TEMPLATE(pad);
    if (!fab_collector_add(collector, input)) {
        GST_ELEMENT_WARNING(element, CORE, PAD,
                            ("too many inputs: the limit is %d", FAB_ICA_MAX_INPUTS), (NULL));
        return NULL;
    }
    if (gst_element_add_pad(element, pad))
        return pad;
    fab_collector_remove(collector, input);
    return NULL;
}

static GstPad *request_new_pad(GstElement *element, GstPadTemplate *template, const char *asked,
                               const GstCaps *caps)
{
    FabAggregatorPrivate *priv = private_of(element);

    GST_OBJECT_LOCK(element);
    guint64 number = priv->next_number;
    if (asked && g_str_has_prefix(asked, "sink_"))
        g_ascii_string_to_unsigned(asked + strlen("sink_"), 10, 0, G_MAXUINT, &number, NULL);
    priv->next_number = MAX(priv->next_number, number + 1);
    GST_OBJECT_UNLOCK(element);

    g_autofree char *name = g_strdup_printf("sink_%" G_GUINT64_FORMAT, number);
    return add_input(element, template, name, (gint64)number);
}

static void release_pad(GstElement *element, GstPad *pad)
{
    fab_collector_remove(&private_of(element)->collector, FAB_INPUT(pad));
    gst_pad_set_active(pad, FALSE);
    gst_element_remove_pad(element, pad);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange transition)
{
    FabAggregatorPrivate *priv = private_of(element);

    if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
        fab_collector_interrupt(&priv->collector);
    GstStateChangeReturn result =
        GST_ELEMENT_CLASS(fab_aggregator_parent_class)->change_state(element, transition);
    if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
        fab_collector_reset(&priv->collector);
        fab_output_reset(&priv->output);
        FAB_AGGREGATOR_GET_CLASS(element)->stop(FAB_AGGREGATOR(element));
    }
    return result;
}

static void set_property(GObject *self, guint id, const GValue *value, GParamSpec *pspec)
{
    GST_OBJECT_LOCK(self);
    private_of(self)->timeout = g_value_get_uint64(value);
    GST_OBJECT_UNLOCK(self);
}

static void get_property(GObject *self, guint id, GValue *value, GParamSpec *pspec)
{
    g_value_set_uint64(value, timeout_of(self));
}

static void finalize(GObject *self)
{
    fab_collector_clear(&private_of(self)->collector);
    G_OBJECT_CLASS(fab_aggregator_parent_class)->finalize(self);
}

static void fab_aggregator_class_init(FabAggregatorClass *klass)
{
    /* Once "sink" is taken, a link that names no pad tries only the first sink template. */
    static GstStaticPadTemplate templates[] = {
        GST_STATIC_PAD_TEMPLATE("sink_%u", GST_PAD_SINK, GST_PAD_REQUEST,
                                GST_STATIC_CAPS(INPUT_CAPS)),
        GST_STATIC_PAD_TEMPLATE("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS(INPUT_CAPS)),
        GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS,
                                GST_STATIC_CAPS(FAB_OUTPUT_CAPS)),
    };
    GObjectClass *object = G_OBJECT_CLASS(klass);
    GstElementClass *element = GST_ELEMENT_CLASS(klass);

    for (gsize i = 0; i < G_N_ELEMENTS(templates); i++)
        gst_element_class_add_static_pad_template(element, &templates[i]);
    element->request_new_pad = request_new_pad;
    element->release_pad = release_pad;
    element->change_state = change_state;
    object->set_property = set_property;
    object->get_property = get_property;
    object->finalize = finalize;
    g_object_class_install_property(
        object, PROP_TIMEOUT,
        g_param_spec_uint64("timeout", "Timeout",
                            "Nanoseconds to wait for a camera before going on without it; after "
                            "five times as long, an input that is not live is an error",
                            GST_MSECOND, LONGEST_TIMEOUT, DEFAULT_TIMEOUT, FAB_PARAM_LIVE));
}

static void fab_aggregator_init(FabAggregator *self)
{
    FabAggregatorPrivate *priv = private_of(self);
    GstElement *element = GST_ELEMENT(self);
    GstElementClass *klass = g_type_class_peek(FAB_TYPE_AGGREGATOR);
    GstPad *src =
        gst_pad_new_from_template(gst_element_class_get_pad_template(klass, "src"), "src");

    priv->timeout = DEFAULT_TIMEOUT;
    priv->output.pad = src;
    priv->collector = (FabCollector){element, src, deliver, forward};
    fab_collector_init(&priv->collector);
    add_input(element, gst_element_class_get_pad_template(klass, "sink"), "sink", -1);
    gst_pad_set_event_function(src, src_event);
    gst_element_add_pad(element, src);
}
