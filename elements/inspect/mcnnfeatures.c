/* mcnnfeatures: attaches the multi-scale network's block features to each frame.
 *
 *   gst-launch-1.0 -m fabrictestsrc num-buffers=100 ! mcnnfeatures region=40,0,560,0 \
 *       ! lrdsaliency ! optthreshold ! fakesink
 */
#include "elements/common/fields.h"
#include "elements/common/file-property.h"
#include "elements/elements.h"
#include "recipe-query.h"

struct _GstMcnnFeatures {
    FabAnalyser parent;
    FabExtractorSettings settings;
    FabFileProperty model;
    char *region;

    FabExtractor *extractor;
};

G_DEFINE_TYPE(GstMcnnFeatures, fab_mcnn_features, FAB_TYPE_ANALYSER)

#define FIELD(member) FAB_FIELD(GstMcnnFeatures, member)

static gboolean read_settings(GstMcnnFeatures *self, FabExtractorSettings *settings, GError **error)
{
    g_autofree char *region = fab_dup_field(self, &self->region);

    GST_OBJECT_LOCK(self);
    *settings = self->settings;
    GST_OBJECT_UNLOCK(self);

    if (region && !fab_parse_box(region, &settings->region)) {
        g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
                    "region must be X,Y,WIDTH,HEIGHT in pixels, not \"%s\"", region);
        return FALSE;
    }
    if (settings->block_size & (settings->block_size - 1)) {
        g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
                    "block-size must be a power of two, not %d", settings->block_size);
        return FALSE;
    }
    return TRUE;
}

static gboolean process(FabAnalyser *base, const FabFrame *frame, GError **error)
{
    GstMcnnFeatures *self = FAB_MCNN_FEATURES(base);
    g_autoptr(FabModel) model = fab_file_property_get(&self->model);
    FabExtractorSettings settings;

    if (!read_settings(self, &settings, error))
        return FALSE;

    FabMeta *meta = fab_buffer_add_meta(frame->buffer, frame->image.width, frame->image.height);
    meta->frame = frame->number;
    meta->recipe = fab_pad_ask_recipe(GST_BASE_TRANSFORM_SRC_PAD(self), &meta->recipe_owner,
                                      &settings.history);
    settings.model = model;
    settings.recipe = meta->recipe;
    meta->features = fab_extractor_run(self->extractor, &frame->image, &settings, error);
    return meta->features != NULL;
}

static void trace(FabAnalyser *base, json_t *settings)
{
    g_autoptr(FabModel) model = fab_file_property_get(&FAB_MCNN_FEATURES(base)->model);

    fab_json_set_text(settings, "model-id", model ? fab_model_id(model) : NULL);
}

static void reset(FabAnalyser *base)
{
    GstMcnnFeatures *self = FAB_MCNN_FEATURES(base);

    if (self->extractor)
        fab_extractor_reset(self->extractor);
}

static gboolean start(GstBaseTransform *base)
{
    GstMcnnFeatures *self = FAB_MCNN_FEATURES(base);

    if (!fab_file_property_start(&self->model))
        return FALSE;
    self->extractor = fab_extractor_new();
    return GST_BASE_TRANSFORM_CLASS(fab_mcnn_features_parent_class)->start(base);
}

static gboolean stop(GstBaseTransform *base)
{
    GstMcnnFeatures *self = FAB_MCNN_FEATURES(base);

    fab_file_property_stop(&self->model);
    g_clear_pointer(&self->extractor, fab_extractor_free);
    return GST_BASE_TRANSFORM_CLASS(fab_mcnn_features_parent_class)->stop(base);
}

static void set_property(GObject *object, guint field, const GValue *value, GParamSpec *pspec)
{
    if (field == FIELD(model.path))
        fab_file_property_set(&FAB_MCNN_FEATURES(object)->model, g_value_get_string(value));
    else
        fab_set_field(object, field, value, pspec);
}

static void finalize(GObject *object)
{
    GstMcnnFeatures *self = FAB_MCNN_FEATURES(object);

    fab_file_property_clear(&self->model);
    g_free(self->region);
    G_OBJECT_CLASS(fab_mcnn_features_parent_class)->finalize(object);
}

static void fab_mcnn_features_class_init(GstMcnnFeaturesClass *klass)
{
    const FabExtractorSettings defaults = FAB_EXTRACTOR_DEFAULTS;

    G_OBJECT_CLASS(klass)->set_property = set_property;
    G_OBJECT_CLASS(klass)->finalize = finalize;
    GST_BASE_TRANSFORM_CLASS(klass)->start = start;
    GST_BASE_TRANSFORM_CLASS(klass)->stop = stop;
    FAB_ANALYSER_CLASS(klass)->process = process;
    FAB_ANALYSER_CLASS(klass)->reset = reset;
    FAB_ANALYSER_CLASS(klass)->trace = trace;
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Multi-scale CNN features", "Filter/Analyzer/Video",
        "Finds the cloth and attaches its block features, for lrdsaliency", FAB_AUTHOR);

    FAB_PROPERTY(model.path, string, "model",
                 "Path of a trained network (unset = the built-in one); a recipe brings its own",
                 NULL, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.block_size, int, "block-size",
                 "Side of a block in pixels, a power of two; a recipe brings its own",
                 FAB_MIN_BLOCK_SIZE, FAB_MAX_BLOCK_SIZE, defaults.block_size, FAB_PARAM_LIVE);
    FAB_PROPERTY(region, string, "region",
                 "Inspect only X,Y,WIDTH,HEIGHT; a width or height of 0 runs to the frame's edge "
                 "(unset = the whole frame)",
                 NULL, FAB_PARAM_LIVE);
    FAB_PROPERTY(
        settings.find_cloth, boolean, "find-cloth",
        "Leave out the background beside the cloth; if false, the whole region is taken for cloth",
        defaults.find_cloth, FAB_PARAM_LIVE);
    fab_install_field(klass, FIELD(settings.threads), fab_param_spec_threads());
}

static gpointer load_model(const char *path, GError **error)
{
    return fab_model_load(path, error);
}

static void fab_mcnn_features_init(GstMcnnFeatures *self)
{
    static const FabLoader loader = {load_model, (gpointer (*)(gpointer))fab_model_ref,
                                     (GDestroyNotify)fab_model_unref};

    self->settings = FAB_EXTRACTOR_DEFAULTS;
    fab_file_property_init(&self->model, self, &loader);
}
