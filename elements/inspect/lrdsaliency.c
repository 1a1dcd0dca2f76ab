/* lrdsaliency: splits each frame's features into a low-rank background and sparse defects, and
 * attaches the saliency of those. It also learns recipes:
 *
 *   gst-launch-1.0 fabrictestsrc flaw-spacing=0 num-buffers=20 ! mcnnfeatures \
 *       ! lrdsaliency learn=cloth.recipe ! fakesink
 */
#include "elements/common/fields.h"
#include "elements/common/file-property.h"
#include "elements/elements.h"
#include "learning.h"
#include "recipe-query.h"

#define DEFAULT_LEARN_FRAMES 100

struct _GstLrdSaliency {
    FabAnalyser parent;
    FabDecomposerSettings settings;
    FabFileProperty recipe;
    char *learn;
    guint learn_frames;

    FabDecomposer *decomposer;
    FabLearning *learning;
};

G_DEFINE_TYPE(GstLrdSaliency, fab_lrd_saliency, FAB_TYPE_ANALYSER)

#define FIELD(member) FAB_FIELD(GstLrdSaliency, member)
#define PARENT GST_BASE_TRANSFORM_CLASS(fab_lrd_saliency_parent_class)

static gboolean finish_learning(GstLrdSaliency *self, GError **error)
{
    g_autoptr(FabLearning) learning = g_steal_pointer(&self->learning);

    if (!fab_learning_save(learning, error))
        return FALSE;
    g_object_set(self, "learn", NULL, "recipe", learning->path, NULL);

    GstStructure *fields = gst_structure_new(
        "fabricinspect-learnt", "location", G_TYPE_STRING, learning->path, "frames", G_TYPE_UINT,
        learning->frames, "left-out", G_TYPE_UINT, learning->left_out, "wants-more", G_TYPE_BOOLEAN,
        learning->facts.wants_more, "faintest-spot", G_TYPE_DOUBLE, learning->facts.faintest_spot,
        "faintest-line", G_TYPE_DOUBLE, learning->facts.faintest_line, NULL);
    gst_element_post_message(GST_ELEMENT(self), gst_message_new_element(GST_OBJECT(self), fields));
    return TRUE;
}

/* Starts, keeps or cancels the learning, as the `learn` property now says. */
static gboolean update_learning(GstLrdSaliency *self, GError **error)
{
    g_autofree char *path = fab_dup_field(self, &self->learn);

    if (self->learning && g_strcmp0(path, self->learning->path) != 0)
        g_clear_pointer(&self->learning, fab_learning_free);
    if (path && !self->learning)
        self->learning = fab_learning_new(path, error);
    return !path || self->learning;
}

static gboolean learn(GstLrdSaliency *self, FabFeatures *features, guint wanted, GError **error)
{
    g_autoptr(GError) refusal = NULL;

    /* A wrong name, given while the line runs, must not stop the inspection. */
    if (!update_learning(self, &refusal)) {
        GST_ELEMENT_WARNING(self, RESOURCE, OPEN_WRITE, ("%s", refusal->message), (NULL));
        g_object_set(self, "learn", NULL, NULL);
    }
    if (!self->learning)
        return TRUE;
    if (!fab_learning_add(self->learning, features, error))
        return FALSE;
    if (wanted == 0 || self->learning->frames < MAX(wanted, FAB_LEARNER_MIN_FRAMES))
        return TRUE;
    return finish_learning(self, error);
}

static gboolean process(FabAnalyser *base, const FabFrame *frame, GError **error)
{
    GstLrdSaliency *self = FAB_LRD_SALIENCY(base);
    FabMeta *meta = fab_buffer_get_meta(frame->buffer);

    if (!meta || !meta->features) {
        g_set_error(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
                    "the frame has no features: put mcnnfeatures before lrdsaliency");
        return FALSE;
    }
    g_autoptr(FabFeatures) features = g_steal_pointer(&meta->features);
    g_autoptr(FabRecipe) recipe = meta->recipe_owner == self ? g_steal_pointer(&meta->recipe)
                                                             : fab_file_property_get(&self->recipe);

    GST_OBJECT_LOCK(self);
    FabDecomposerSettings settings = self->settings;
    guint learn_frames = self->learn_frames;
    GST_OBJECT_UNLOCK(self);

    settings.recipe = recipe;
    meta->saliency = fab_decomposer_run(self->decomposer, features, &settings, error);
    return meta->saliency && learn(self, features, learn_frames, error);
}

static void trace(FabAnalyser *base, json_t *settings)
{
    g_autoptr(FabRecipe) recipe = fab_file_property_get(&FAB_LRD_SALIENCY(base)->recipe);

    fab_json_set_text(settings, "recipe-sha256", recipe ? fab_recipe_digest(recipe) : NULL);
}

static void reset(FabAnalyser *base)
{
    GstLrdSaliency *self = FAB_LRD_SALIENCY(base);

    if (self->decomposer)
        fab_decomposer_reset(self->decomposer);
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    GstLrdSaliency *self = FAB_LRD_SALIENCY(base);
    g_autoptr(GError) error = NULL;

    if (GST_EVENT_TYPE(event) == GST_EVENT_EOS && update_learning(self, &error) && self->learning)
        finish_learning(self, &error);
    if (error)
        fab_element_post_error(self, error);
    return PARENT->sink_event(base, event);
}

static gboolean answer_query(GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
    if (direction != GST_PAD_SINK || !fab_query_asks_recipe(query))
        return PARENT->query(base, direction, query);
    GstLrdSaliency *self = FAB_LRD_SALIENCY(base);
    GST_OBJECT_LOCK(self);
    const gboolean history = self->settings.history;
    GST_OBJECT_UNLOCK(self);
    fab_query_answer_recipe(query, fab_file_property_get(&self->recipe), self, history);
    return TRUE;
}

static gboolean start(GstBaseTransform *base)
{
    GstLrdSaliency *self = FAB_LRD_SALIENCY(base);
    g_autoptr(GError) error = NULL;

    if (!update_learning(self, &error))
        fab_element_post_error(self, error);
    if (error || !fab_file_property_start(&self->recipe)) {
        g_clear_pointer(&self->learning, fab_learning_free);
        return FALSE;
    }
    self->decomposer = fab_decomposer_new();
    return PARENT->start(base);
}

static gboolean stop(GstBaseTransform *base)
{
    GstLrdSaliency *self = FAB_LRD_SALIENCY(base);

    fab_file_property_stop(&self->recipe);
    g_clear_pointer(&self->decomposer, fab_decomposer_free);
    g_clear_pointer(&self->learning, fab_learning_free);
    return PARENT->stop(base);
}

static void set_property(GObject *object, guint field, const GValue *value, GParamSpec *pspec)
{
    if (field == FIELD(recipe.path))
        fab_file_property_set(&FAB_LRD_SALIENCY(object)->recipe, g_value_get_string(value));
    else
        fab_set_field(object, field, value, pspec);
}

static void finalize(GObject *object)
{
    GstLrdSaliency *self = FAB_LRD_SALIENCY(object);

    fab_file_property_clear(&self->recipe);
    g_free(self->learn);
    G_OBJECT_CLASS(fab_lrd_saliency_parent_class)->finalize(object);
}

static void install_properties(GstLrdSaliencyClass *klass)
{
    static const GEnumValue solvers[] = {
        {FAB_SOLVER_FAST, "Linear in the number of blocks", "fast"},
        {FAB_SOLVER_ALM,
         "The paper's Algorithm 2, for up to " G_STRINGIFY(FAB_ALM_MAX_BLOCKS) " blocks", "alm"},
        {0},
    };
    const FabDecomposerSettings defaults = FAB_DECOMPOSER_DEFAULTS;

    FAB_PROPERTY(recipe.path, string, "recipe",
                 "Path of what was learnt from clean cloth of this article (unset = judge by the "
                 "cloth seen so far)",
                 NULL, FAB_PARAM_LIVE);
    FAB_PROPERTY(learn, string, "learn",
                 "Take the coming frames as clean cloth, save their recipe to this new file, and "
                 "go on with it",
                 NULL, FAB_PARAM_LIVE);
    FAB_PROPERTY(
        learn_frames, uint, "learn-frames",
        "Learning ends after this many frames, or with the stream (0 = only with the stream)", 0,
        G_MAXUINT, DEFAULT_LEARN_FRAMES, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.solver, enum, "solver", "How the decomposition is solved",
                 g_enum_register_static("FabSolver", solvers), defaults.solver, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.lambda, double, "lambda",
                 "Weight of the sparse part, in units of sqrt(features / blocks)", 0.001, 100,
                 defaults.lambda, FAB_PARAM_LIVE);
    FAB_PROPERTY(
        settings.history, boolean, "history",
        "Carry the background over from earlier frames; if false, each frame is judged alone",
        defaults.history, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.standardise, boolean, "standardise",
                 "Score on one scale, where 1 is the threshold; if false, decompose each frame's "
                 "raw features as the paper does, for threshold=stretched",
                 defaults.standardise, FAB_PARAM_LIVE);
    fab_install_field(klass, FIELD(settings.threads), fab_param_spec_threads());
}

static void fab_lrd_saliency_class_init(GstLrdSaliencyClass *klass)
{
    GstBaseTransformClass *transform = GST_BASE_TRANSFORM_CLASS(klass);

    G_OBJECT_CLASS(klass)->set_property = set_property;
    G_OBJECT_CLASS(klass)->finalize = finalize;
    transform->start = start;
    transform->stop = stop;
    transform->sink_event = sink_event;
    transform->query = answer_query;
    FAB_ANALYSER_CLASS(klass)->process = process;
    FAB_ANALYSER_CLASS(klass)->reset = reset;
    FAB_ANALYSER_CLASS(klass)->trace = trace;
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Low-rank decomposition saliency", "Filter/Analyzer/Video",
        "Splits features into background and defects, and attaches saliency, for optthreshold",
        FAB_AUTHOR);
    install_properties(klass);
}

static gpointer load_recipe(const char *path, GError **error)
{
    return fab_recipe_load(path, error);
}

static void fab_lrd_saliency_init(GstLrdSaliency *self)
{
    static const FabLoader loader = {load_recipe, (gpointer (*)(gpointer))fab_recipe_ref,
                                     (GDestroyNotify)fab_recipe_unref};

    self->settings = FAB_DECOMPOSER_DEFAULTS;
    self->learn_frames = DEFAULT_LEARN_FRAMES;
    fab_file_property_init(&self->recipe, self, &loader);
}
