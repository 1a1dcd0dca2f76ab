/* fabricinspect: the whole chain in one element. It has its children's properties and actions.
 *
 *   gst-launch-1.0 fabrictestsrc ! fabricinspect log=frames.jsonl ! videoconvert ! autovideosink
 */
#include "elements/common/fields.h"
#include "elements/elements.h"

static const struct {
    const char *name;
    GType (*get_type)(void);
} chain[] = {
    {"features", fab_mcnn_features_get_type},  {"saliency", fab_lrd_saliency_get_type},
    {"threshold", fab_opt_threshold_get_type}, {"tracker", fab_defect_tracker_get_type},
    {"log", fab_defect_log_get_type},          {"overlay", fab_defect_overlay_get_type},
};

#define CHAIN_LENGTH G_N_ELEMENTS(chain)

struct _GstFabricInspect {
    GstBin parent;
    GstElement *children[CHAIN_LENGTH];
};

G_DEFINE_TYPE(GstFabricInspect, fab_inspect, GST_TYPE_BIN)

/* In a bin, "location" would not say of what. */
static const char *const renamed[][2] = {{"location", "log"}, {"current-location", "current-log"}};
enum {
    IN_CHILD,
    IN_BIN
};

static const char *name_in(int where, const char *name)
{
    for (guint i = 0; i < G_N_ELEMENTS(renamed); i++)
        if (g_str_equal(name, renamed[i][!where]))
            return renamed[i][where];
    return name;
}

static gboolean has_property(GstElement *child, const char *name)
{
    return g_object_class_find_property(G_OBJECT_GET_CLASS(child), name) != NULL;
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
    GstElement **children = FAB_INSPECT(object)->children;
    const char *name = name_in(IN_CHILD, pspec->name);

    FAB_DEBUG(object, "setting %s", name);
    for (guint i = 0; i < CHAIN_LENGTH; i++)
        if (has_property(children[i], name))
            g_object_set_property(G_OBJECT(children[i]), name, value);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
    GstElement **child = FAB_INSPECT(object)->children;
    const char *name = name_in(IN_CHILD, pspec->name);

    while (!has_property(*child, name))
        child++;
    g_object_get_property(G_OBJECT(*child), name, value);
}

#define COPY_NUMBER(TYPE, type)                                                                    \
    case G_TYPE_##TYPE:                                                                            \
        return g_param_spec_##type(name, nick, blurb, G_PARAM_SPEC_##TYPE(from)->minimum,          \
                                   G_PARAM_SPEC_##TYPE(from)->maximum,                             \
                                   G_PARAM_SPEC_##TYPE(from)->default_value, from->flags);

/* GObject hides an overriding property from lists, and so from gst-inspect-1.0; a copy shows. */
static GParamSpec *copy_property(GParamSpec *from, const char *name)
{
    const char *nick = g_param_spec_get_nick(from);
    const char *blurb = g_param_spec_get_blurb(from);

    switch (G_TYPE_FUNDAMENTAL(from->value_type)) {
        COPY_NUMBER(INT, int)
        COPY_NUMBER(UINT, uint)
        COPY_NUMBER(UINT64, uint64)
        COPY_NUMBER(DOUBLE, double)
    case G_TYPE_BOOLEAN:
        return g_param_spec_boolean(name, nick, blurb, G_PARAM_SPEC_BOOLEAN(from)->default_value,
                                    from->flags);
    case G_TYPE_ENUM:
        return g_param_spec_enum(name, nick, blurb, from->value_type,
                                 G_PARAM_SPEC_ENUM(from)->default_value, from->flags);
    case G_TYPE_STRING:
        return g_param_spec_string(name, nick, blurb, NULL, from->flags);
    default:
        g_return_val_if_reached(NULL);
    }
}

static void adopt_properties(GObjectClass *klass, GType child, guint *last_id)
{
    g_autoptr(GTypeClass) child_class = g_type_class_ref(child);
    guint count = 0;
    g_autofree GParamSpec **properties =
        g_object_class_list_properties(G_OBJECT_CLASS(child_class), &count);

    for (guint i = 0; i < count; i++) {
        const char *name = name_in(IN_BIN, properties[i]->name);
        if (properties[i]->owner_type == child && !g_object_class_find_property(klass, name))
            g_object_class_install_property(klass, ++*last_id, copy_property(properties[i], name));
    }
}

/* Children change some properties themselves: the log's file, or a recipe once it is learnt. */
static void pass_on_notify(GObject *child, GParamSpec *pspec, GObject *bin)
{
    if (pspec->owner_type == G_OBJECT_TYPE(child))
        g_object_notify(bin, name_in(IN_BIN, pspec->name));
}

static void next_roll(GstFabricInspect *self, const char *name)
{
    for (guint i = 0; i < CHAIN_LENGTH; i++)
        if (FAB_IS_DEFECT_TRACKER(self->children[i]))
            g_signal_emit_by_name(self->children[i], "next-roll", name);
}

static void fab_inspect_class_init(GstFabricInspectClass *klass)
{
    GObjectClass *object = G_OBJECT_CLASS(klass);
    guint last_id = 0;

    object->set_property = set_property;
    object->get_property = get_property;
    fab_element_class_add_video_pads(klass);
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Fabric inspection", "Filter/Analyzer/Video",
        "Finds defects in cloth, follows them along the roll, logs them and draws them",
        FAB_AUTHOR);
    for (guint i = 0; i < CHAIN_LENGTH; i++)
        adopt_properties(object, chain[i].get_type(), &last_id);
    g_signal_new_class_handler("next-roll", G_TYPE_FROM_CLASS(klass),
                               G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK(next_roll), NULL,
                               NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void expose_pad(GstElement *bin, GstElement *child, const char *name)
{
    g_autoptr(GstPad) pad = gst_element_get_static_pad(child, name);

    gst_element_add_pad(
        bin, gst_ghost_pad_new_from_template(name, pad, gst_element_get_pad_template(bin, name)));
}

static void fab_inspect_init(GstFabricInspect *self)
{
    for (guint i = 0; i < CHAIN_LENGTH; i++) {
        self->children[i] = g_object_new(chain[i].get_type(), "name", chain[i].name, NULL);
        gst_bin_add(GST_BIN(self), self->children[i]);
        if (i > 0)
            gst_element_link_pads_full(self->children[i - 1], "src", self->children[i], "sink",
                                       GST_PAD_LINK_CHECK_NOTHING);
        if (FAB_IS_DEFECT_LOG(self->children[i]))
            g_object_set(self->children[i], "location", NULL, NULL);
        g_signal_connect_object(self->children[i], "notify", G_CALLBACK(pass_on_notify), self, 0);
    }
    expose_pad(GST_ELEMENT(self), self->children[0], "sink");
    expose_pad(GST_ELEMENT(self), self->children[CHAIN_LENGTH - 1], "src");
}
