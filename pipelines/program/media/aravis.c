#include "aravis.h"

#include <gst/base/gstpushsrc.h>
#include <stdatomic.h>

#include "cameras.h"

typedef struct {
    gboolean triggered;
    atomic_int trying; /* a depth, so an error is not yet worth telling */
    atomic_int lost, unlocked;
} State;

static GstPushSrcClass *parent;
static gsize state_offset;

static State *state_of(gpointer source)
{
    return G_STRUCT_MEMBER_P(source, state_offset);
}

static gboolean is_set_to_trigger(gpointer source)
{
    g_autofree char *features = NULL;

    g_object_get(source, "features", &features, NULL);
    return fab_camera_is_triggered(features);
}

/* The camera's own modes, and each again with no frame rate. */
static GstCaps *get_caps(GstBaseSrc *source, GstCaps *filter)
{
    GstCaps *timed = parent->parent_class.get_caps(source, NULL);

    if (gst_caps_is_any(timed))
        return timed;
    GstCaps *untimed = gst_caps_copy(timed);
    gst_caps_set_simple(untimed, "framerate", GST_TYPE_FRACTION, 0, 1, NULL);
    return is_set_to_trigger(source) ? gst_caps_merge(untimed, timed)
                                     : gst_caps_merge(timed, untimed);
}

static gboolean post_message(GstElement *source, GstMessage *message)
{
    if (!state_of(source)->trying || GST_MESSAGE_TYPE(message) != GST_MESSAGE_ERROR)
        return GST_ELEMENT_CLASS(parent)->post_message(source, message);
    gst_message_unref(message);
    return TRUE;
}

/* GRAY16_LE alone means Mono16 to Aravis, which few cameras have. */
static gboolean try_depths(GstBaseSrc *source, const GstCaps *caps)
{
    static const int depths[] = {16, 14, 12, 10};
    gboolean taken = FALSE;

    state_of(source)->trying = TRUE;
    for (gsize i = 0; i < G_N_ELEMENTS(depths) && !taken; i++) {
        g_autoptr(GstCaps) deep = gst_caps_copy(caps);
        gst_caps_set_simple(deep, "depth", G_TYPE_INT, depths[i], NULL);
        taken = parent->parent_class.set_caps(source, deep);
    }
    state_of(source)->trying = FALSE;
    return taken;
}

static gboolean set_caps(GstBaseSrc *source, GstCaps *given)
{
    g_autoptr(GstCaps) caps = gst_caps_copy(given);
    GstStructure *mode = gst_caps_get_structure(caps, 0);
    int frames = 1, seconds = 1;

    /* Setting a frame rate would switch the camera's trigger off. */
    gst_structure_get_fraction(mode, "framerate", &frames, &seconds);
    if (frames == 0)
        gst_structure_remove_field(mode, "framerate");
    state_of(source)->triggered = frames == 0 || is_set_to_trigger(source);
    if (g_strcmp0(gst_structure_get_string(mode, "format"), "GRAY16_LE") == 0 &&
        !gst_structure_has_field(mode, "depth") && try_depths(source, caps))
        return TRUE;
    return parent->parent_class.set_caps(source, caps);
}

static void note_loss(GObject *device, gpointer source)
{
    state_of(source)->lost = TRUE;
}

static gboolean start(GstBaseSrc *source)
{
    g_autoptr(GObject) camera = NULL;
    g_autoptr(GObject) device = NULL;

    if (!parent->parent_class.start(source))
        return FALSE;
    g_object_get(source, "camera", &camera, NULL);
    g_object_get(camera, "device", &device, NULL);
    g_signal_connect_object(device, "control-lost", G_CALLBACK(note_loss), source, 0);
    return TRUE;
}

static gboolean unlock(GstBaseSrc *source)
{
    state_of(source)->unlocked = TRUE;
    return TRUE;
}

static gboolean unlock_stop(GstBaseSrc *source)
{
    state_of(source)->unlocked = FALSE;
    return TRUE;
}

/* Aravis gives up after 2 s, and goes on taking frames meanwhile. */
static GstFlowReturn create(GstPushSrc *source, GstBuffer **buffer)
{
    const State *state = state_of(source);

    for (;;) {
        const GstFlowReturn flow = parent->create(source, buffer);
        if (flow != GST_FLOW_ERROR || !state->triggered || state->lost)
            return flow;
        /* It holds the object's lock while it waits, which a change of state needs. */
        g_usleep(20 * G_TIME_SPAN_MILLISECOND);
        if (state->unlocked)
            return GST_FLOW_FLUSHING;
    }
}

static void class_init(gpointer klass, gpointer unused)
{
    GstBaseSrcClass *base = klass;

    parent = g_type_class_peek_parent(klass);
    GST_ELEMENT_CLASS(klass)->post_message = post_message;
    base->get_caps = get_caps;
    base->set_caps = set_caps;
    base->start = start;
    base->unlock = unlock;
    base->unlock_stop = unlock_stop;
    GST_PUSH_SRC_CLASS(klass)->create = create;
}

/* By its own clock, a camera would drift against the PC's until frames were lost. */
static void instance_init(GTypeInstance *source, gpointer klass)
{
    gst_base_src_set_do_timestamp(GST_BASE_SRC(source), TRUE);
}

static gpointer register_subclass(gpointer unused)
{
    g_autoptr(GstElementFactory) factory = gst_element_factory_find("aravissrc");
    g_autoptr(GstPluginFeature) loaded =
        factory ? gst_plugin_feature_load(GST_PLUGIN_FEATURE(factory)) : NULL;
    GTypeQuery original;

    if (!loaded)
        return NULL;
    g_type_query(gst_element_factory_get_element_type(GST_ELEMENT_FACTORY(loaded)), &original);
    state_offset = original.instance_size;
    const GType type = g_type_register_static_simple(
        original.type, "FabAravisSrc", original.class_size, class_init,
        original.instance_size + sizeof(State), instance_init, 0);
    gst_element_register(NULL, "aravissrc", GST_RANK_NONE, type);
    return NULL;
}

void fab_aravis_adopt(void)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, register_subclass, NULL);
}
