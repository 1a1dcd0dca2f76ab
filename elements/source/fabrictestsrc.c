/* fabrictestsrc: a camera over an endless roll of procedural cloth with known flaws.
 *
 *   gst-launch-1.0 fabrictestsrc weave=twill flaws=hole:300,600,14,14 \
 *       ! videoconvert ! autovideosink
 */
#include "elements/common/fields.h"
#include "elements/elements.h"
#include "scenario.h"
#include "truth.h"

#define DEFAULT_RATE 30

struct _GstFabricTestSrc {
    GstPushSrc parent;
    FabScenario settings;
    char *flaws;
    char *truth_path;
    GstClockTime period; /* of a frame; under the object's lock */

    GstVideoInfo info;
    FabSimulator *simulator;
    FabTransport transport;
    FabTruth truth;
    double epoch_time;  /* the transport's time when the frame rate was last set, */
    GstClockTime epoch; /* and the timestamp then */
    gboolean ended;
};

G_DEFINE_TYPE(GstFabricTestSrc, fab_test_src, GST_TYPE_PUSH_SRC)

#define FIELD(member) FAB_FIELD(GstFabricTestSrc, member)
#define PARENT GST_BASE_SRC_CLASS(fab_test_src_parent_class)

enum {
    PROP_IS_LIVE = 1
}; /* no field has this offset */

static FabScenario read_settings(GstFabricTestSrc *self)
{
    GST_OBJECT_LOCK(self);
    FabScenario settings = self->settings;
    GST_OBJECT_UNLOCK(self);
    return settings;
}

static GstClockTime timestamp_at(const GstFabricTestSrc *self, double time)
{
    const GstVideoInfo *info = &self->info;
    double rate = info->fps_n > 0 ? (double)info->fps_n / info->fps_d : DEFAULT_RATE;

    return self->epoch + (GstClockTime)((time - self->epoch_time) * GST_SECOND / rate);
}

static gboolean write_truth(GstFabricTestSrc *self, gboolean dropped)
{
    g_autoptr(GError) error = NULL;

    if (self->truth.file &&
        !fab_truth_write(&self->truth, self->simulator, self->transport.number,
                         (gint64)self->transport.top, self->info.height, dropped, &error))
        fab_element_post_error(self, error);
    return !error;
}

static gboolean at_end(const GstFabricTestSrc *self, const FabScenario *settings)
{
    return settings->length > 0 &&
           (gint64)self->transport.top + self->info.height >= settings->length;
}

static GstFlowReturn fill(GstPushSrc *base, GstBuffer *buffer)
{
    GstFabricTestSrc *self = FAB_TEST_SRC(base);
    FabTransport *transport = &self->transport;
    const FabScenario settings = read_settings(self);
    GstVideoFrame frame;

    if (self->ended)
        return GST_FLOW_EOS;
    /* The last frame is never dropped: nothing could tell that it was. */
    while (fab_transport_drops(transport, &settings.transport) && !at_end(self, &settings)) {
        if (!write_truth(self, TRUE))
            return GST_FLOW_ERROR;
        fab_transport_advance(transport, &settings.transport, self->info.height);
    }
    if (!write_truth(self, FALSE) ||
        !fab_video_frame_map(&frame, &self->info, buffer, GST_MAP_WRITE))
        return GST_FLOW_ERROR;
    fab_simulator_render(self->simulator, (gint64)transport->top, transport->number,
                         GST_VIDEO_FRAME_PLANE_DATA(&frame, 0),
                         GST_VIDEO_FRAME_PLANE_STRIDE(&frame, 0));
    gst_video_frame_unmap(&frame);

    FAB_DEBUG(self, "frame %" G_GUINT64_FORMAT " from row %.0f", (guint64)transport->number,
              transport->top);
    self->ended = at_end(self, &settings);
    GST_BUFFER_PTS(buffer) = timestamp_at(self, transport->time);
    GST_BUFFER_OFFSET(buffer) = transport->number;
    GST_BUFFER_OFFSET_END(buffer) = transport->number + 1;
    if (self->info.fps_n > 0)
        GST_BUFFER_DURATION(buffer) =
            timestamp_at(self, transport->time + 1) - GST_BUFFER_PTS(buffer);
    fab_transport_advance(transport, &settings.transport, self->info.height);
    return GST_FLOW_OK;
}

static GstCaps *fixate(GstBaseSrc *base, GstCaps *caps)
{
    gboolean line_scan = read_settings(FAB_TEST_SRC(base)).transport.line_scan;

    caps = gst_caps_make_writable(caps);
    GstStructure *format = gst_caps_get_structure(caps, 0);
    gst_structure_fixate_field_nearest_int(format, "width", 640);
    gst_structure_fixate_field_nearest_int(format, "height", 480);
    gst_structure_fixate_field_nearest_fraction(format, "framerate", line_scan ? 0 : DEFAULT_RATE,
                                                1);
    if (gst_structure_has_field(format, "pixel-aspect-ratio"))
        gst_structure_fixate_field_nearest_fraction(format, "pixel-aspect-ratio", 1, 1);
    return PARENT->fixate(base, caps);
}

static gboolean weave_roll(GstFabricTestSrc *self, GError **error)
{
    FabSimulatorSettings cloth = read_settings(self).cloth;
    g_autofree char *flaws = fab_dup_field(self, &self->flaws);

    cloth.width = self->info.width;
    cloth.height = self->info.height;
    if (!fab_image_check_size(cloth.width, cloth.height, error))
        return FALSE;
    g_clear_pointer(&self->simulator, fab_simulator_free);
    self->simulator = fab_simulator_new(&cloth);
    return !flaws || fab_simulator_plant_list(self->simulator, flaws, error);
}

static gboolean set_caps(GstBaseSrc *base, GstCaps *caps)
{
    GstFabricTestSrc *self = FAB_TEST_SRC(base);
    g_autoptr(GError) error = NULL;

    self->epoch = timestamp_at(self, self->transport.time);
    self->epoch_time = self->transport.time;
    if (!gst_video_info_from_caps(&self->info, caps))
        return FALSE;
    GST_OBJECT_LOCK(self);
    self->period = timestamp_at(self, self->epoch_time + 1) - self->epoch;
    GST_OBJECT_UNLOCK(self);
    if (!weave_roll(self, &error))
        fab_element_post_error(self, error);
    return !error;
}

static gboolean decide_allocation(GstBaseSrc *base, GstQuery *query)
{
    g_autoptr(GstBufferPool) pool = gst_video_buffer_pool_new();
    guint size = (guint)FAB_TEST_SRC(base)->info.size;

    if (gst_query_get_n_allocation_pools(query) > 0)
        gst_query_set_nth_allocation_pool(query, 0, pool, size, 0, 0);
    else
        gst_query_add_allocation_pool(query, pool, size, 0, 0);
    return PARENT->decide_allocation(base, query);
}

static void get_times(GstBaseSrc *base, GstBuffer *buffer, GstClockTime *start, GstClockTime *end)
{
    if (gst_base_src_is_live(base))
        *start = GST_BUFFER_PTS(buffer);
}

static gboolean answer_query(GstBaseSrc *base, GstQuery *query)
{
    if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY)
        return PARENT->query(base, query);
    GST_OBJECT_LOCK(base);
    GstClockTime period = FAB_TEST_SRC(base)->period;
    GST_OBJECT_UNLOCK(base);
    gst_query_set_latency(query, gst_base_src_is_live(base), period, GST_CLOCK_TIME_NONE);
    return TRUE;
}

static gboolean start(GstBaseSrc *base)
{
    GstFabricTestSrc *self = FAB_TEST_SRC(base);
    g_autofree char *path = fab_dup_field(self, &self->truth_path);
    g_autoptr(GError) error = NULL;

    self->transport = (FabTransport){0};
    self->epoch = 0;
    self->epoch_time = 0;
    self->ended = FALSE;
    self->truth = (FabTruth){path ? fab_frame_log_open(path, &error) : NULL};
    if (error)
        fab_element_post_error(self, error);
    return !error;
}

static gboolean stop(GstBaseSrc *base)
{
    g_clear_pointer(&FAB_TEST_SRC(base)->simulator, fab_simulator_free);
    g_clear_pointer(&FAB_TEST_SRC(base)->truth.file, fab_frame_log_free);
    return TRUE;
}

static void set_property(GObject *object, guint field, const GValue *value, GParamSpec *pspec)
{
    if (field == PROP_IS_LIVE)
        gst_base_src_set_live(GST_BASE_SRC(object), g_value_get_boolean(value));
    else
        fab_set_field(object, field, value, pspec);
}

static void get_property(GObject *object, guint field, GValue *value, GParamSpec *pspec)
{
    if (field == PROP_IS_LIVE)
        g_value_set_boolean(value, gst_base_src_is_live(GST_BASE_SRC(object)));
    else
        fab_get_field(object, field, value, pspec);
}

static void finalize(GObject *object)
{
    g_free(FAB_TEST_SRC(object)->flaws);
    g_free(FAB_TEST_SRC(object)->truth_path);
    G_OBJECT_CLASS(fab_test_src_parent_class)->finalize(object);
}

static void fab_test_src_class_init(GstFabricTestSrcClass *klass)
{
    static GstStaticPadTemplate pad = GST_STATIC_PAD_TEMPLATE(
        "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS(GST_VIDEO_CAPS_MAKE("GRAY8")));
    GstBaseSrcClass *source = GST_BASE_SRC_CLASS(klass);

    G_OBJECT_CLASS(klass)->set_property = set_property;
    G_OBJECT_CLASS(klass)->get_property = get_property;
    G_OBJECT_CLASS(klass)->finalize = finalize;
    source->start = start;
    source->stop = stop;
    source->fixate = fixate;
    source->set_caps = set_caps;
    source->decide_allocation = decide_allocation;
    source->get_times = get_times;
    source->query = answer_query;
    GST_PUSH_SRC_CLASS(klass)->fill = fill;
    gst_element_class_add_static_pad_template(GST_ELEMENT_CLASS(klass), &pad);
    gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), "Fabric test source",
                                          "Source/Video",
                                          "Moving procedural cloth with known flaws", FAB_AUTHOR);

    fab_install_field(
        klass, PROP_IS_LIVE,
        g_param_spec_boolean("is-live", "Live",
                             "Give frames at the pace of their timestamps, as a camera does", FALSE,
                             FAB_PARAM_READY));
    FAB_PROPERTY(flaws, string, "flaws",
                 "Flaws to plant, as KIND:X,Y,WIDTH,HEIGHT;... in the roll's pixels; a kind is "
                 "spot, stain, hole, warp or weft",
                 NULL, FAB_PARAM_READY);
    FAB_PROPERTY(truth_path, string, "truth",
                 "File to which each frame's place and each flaw are appended, as JSON lines", NULL,
                 FAB_PARAM_READY);
    fab_scenario_install(klass, FIELD(settings));
}

static void fab_test_src_init(GstFabricTestSrc *self)
{
    self->settings = FAB_SCENARIO_DEFAULTS;
    gst_base_src_set_format(GST_BASE_SRC(self), GST_FORMAT_TIME);
}
