/* Cameras that behave as their makers' sources do. Each runs freely by the machine's clock, whether
 * or not anybody reads it, and has its cable pulled while the file that `pulled` names exists.
 *
 *   countingsrc  numbers its frames through any drop-out, and fails without its cable
 *   pylonsrc     gives GigE block ids, which wrap at its tenth frame; it settles on 30 frames/s
 *   vmbsrc       states no frame rate, counts only what it sends, and is silent without its cable
 */
#include <gst/base/gstpushsrc.h>
#include <gst/video/video.h>

#include "engine/cloth/simulator.h"

#define PACKAGE "stand-ins"
#define SPEED 8 /* rows a frame */
#define LAST_BLOCK_ID 65535

G_DECLARE_FINAL_TYPE(StandIn, stand_in, STAND, IN, GstPushSrc)

struct _StandIn {
    GstPushSrc parent;
    char *pulled;
    guint drop_every;
    GstVideoInfo info;
    FabSimulator *simulator;
    guint64 number, taken, sent;
    int unlocked;
};

G_DEFINE_TYPE(StandIn, stand_in, GST_TYPE_PUSH_SRC)

enum {
    PULLED = 1,
    DROP_EVERY
};

static gboolean is(gpointer self, const char *name)
{
    return g_str_equal(GST_OBJECT_NAME(gst_element_get_factory(self)), name);
}

static gboolean is_pulled(const StandIn *self)
{
    return self->pulled && g_file_test(self->pulled, G_FILE_TEST_EXISTS);
}

static gboolean start(GstBaseSrc *base)
{
    return !is_pulled(STAND_IN(base));
}

static GstCaps *fixate(GstBaseSrc *base, GstCaps *caps)
{
    GstStructure *mode = gst_caps_get_structure(caps = gst_caps_make_writable(caps), 0);

    gst_structure_fixate_field_nearest_int(mode, "width", 192);
    gst_structure_fixate_field_nearest_int(mode, "height", 128);
    gst_structure_fixate_field_nearest_fraction(mode, "framerate", is(base, "vmbsrc") ? 0 : 30, 1);
    return gst_caps_fixate(caps);
}

static gboolean set_caps(GstBaseSrc *base, GstCaps *caps)
{
    StandIn *self = STAND_IN(base);

    gst_video_info_from_caps(&self->info, caps);
    g_clear_pointer(&self->simulator, fab_simulator_free);
    self->simulator = fab_simulator_new(
        &(FabSimulatorSettings){3, self->info.width, self->info.height, FAB_WEAVE_TWILL, 5});
    return TRUE;
}

static GstFlowReturn create(GstPushSrc *base, GstBuffer **buffer)
{
    StandIn *self = STAND_IN(base);
    const guint64 period = GST_SECOND / (self->info.fps_n ? self->info.fps_n : 25);

    do {
        if (g_atomic_int_get(&self->unlocked))
            return GST_FLOW_FLUSHING;
        if (is_pulled(self) && !is(self, "vmbsrc"))
            return GST_FLOW_ERROR;
        const guint64 now = gst_util_get_timestamp(), next = MAX(now / period, self->number) + 1;
        self->taken += self->taken ? next - self->number : 1;
        self->number = next;
        g_usleep((next * period - now) / GST_USECOND);
    } while (is_pulled(self) || (self->drop_every && self->taken % self->drop_every == 0));

    guint8 *pixels = g_malloc(self->info.size);
    fab_simulator_render(self->simulator, (gint64)(self->number % 10000000) * SPEED, self->number,
                         pixels, self->info.stride[0]);
    *buffer = gst_buffer_new_wrapped(pixels, self->info.size);
    GST_BUFFER_PTS(*buffer) = self->number * period - gst_element_get_base_time(GST_ELEMENT(self));
    GST_BUFFER_OFFSET(*buffer) = is(self, "vmbsrc") ? self->sent++
                                 : is(self, "pylonsrc")
                                     ? (LAST_BLOCK_ID - 11 + self->taken) % LAST_BLOCK_ID + 1
                                     : self->number;
    GST_BUFFER_OFFSET_END(*buffer) = GST_BUFFER_OFFSET(*buffer) + 1;
    return GST_FLOW_OK;
}

static gboolean unlock(GstBaseSrc *base)
{
    g_atomic_int_set(&STAND_IN(base)->unlocked, TRUE);
    return TRUE;
}

static gboolean unlock_stop(GstBaseSrc *base)
{
    g_atomic_int_set(&STAND_IN(base)->unlocked, FALSE);
    return TRUE;
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *property)
{
    if (id == PULLED)
        STAND_IN(object)->pulled = g_value_dup_string(value);
    else
        STAND_IN(object)->drop_every = g_value_get_uint(value);
}

static void finalize(GObject *object)
{
    g_clear_pointer(&STAND_IN(object)->simulator, fab_simulator_free);
    g_free(STAND_IN(object)->pulled);
    G_OBJECT_CLASS(stand_in_parent_class)->finalize(object);
}

static void stand_in_class_init(StandInClass *klass)
{
    static GstStaticPadTemplate pad = GST_STATIC_PAD_TEMPLATE(
        "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS(GST_VIDEO_CAPS_MAKE("GRAY8")));
    GObjectClass *object = G_OBJECT_CLASS(klass);
    GstBaseSrcClass *base = GST_BASE_SRC_CLASS(klass);

    object->set_property = set_property;
    object->finalize = finalize;
    base->start = start;
    base->fixate = fixate;
    base->set_caps = set_caps;
    base->unlock = unlock;
    base->unlock_stop = unlock_stop;
    GST_PUSH_SRC_CLASS(klass)->create = create;
    g_object_class_install_property(
        object, PULLED, g_param_spec_string("pulled", NULL, NULL, NULL, G_PARAM_WRITABLE));
    g_object_class_install_property(
        object, DROP_EVERY,
        g_param_spec_uint("drop-every", NULL, NULL, 0, G_MAXUINT, 0, G_PARAM_WRITABLE));
    gst_element_class_add_static_pad_template(GST_ELEMENT_CLASS(klass), &pad);
    gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), "Stand-in", "Source/Video",
                                          "For tests", "The fabricinspect authors");
}

static void stand_in_init(StandIn *self)
{
    gst_base_src_set_live(GST_BASE_SRC(self), TRUE);
    gst_base_src_set_format(GST_BASE_SRC(self), GST_FORMAT_TIME);
}

/* A type knows only one factory, so each has a subtype. */
static gboolean plugin_init(GstPlugin *plugin)
{
    static const char *const names[] = {"countingsrc", "pylonsrc", "vmbsrc"};

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *type = g_strconcat("StandIn-", names[i], NULL);
        gst_element_register(plugin, names[i], GST_RANK_NONE,
                             g_type_register_static_simple(stand_in_get_type(), type,
                                                           sizeof(StandInClass), NULL,
                                                           sizeof(StandIn), NULL, 0));
    }
    return TRUE;
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, standins, "Cameras for tests", plugin_init,
                  "1", "LGPL", PACKAGE, PACKAGE)
