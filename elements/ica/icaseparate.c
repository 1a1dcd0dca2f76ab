/* icaseparate: separates the channels of one colour stream, or several streams in step, into
 * independent components, and outputs the one in which a defect would stand out most.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=50 ! icaseparate side-by-side=true ! videoconvert \
 *       ! autovideosink
 */
#include "icaseparate.h"

#include "elements/common/analyser.h"
#include "values.h"

G_DEFINE_FINAL_TYPE(GstIcaSeparate, fab_ica_separate, FAB_TYPE_AGGREGATOR)

/* Takes the text, or NULL when all is well. Each trouble is told once, as it begins. */
static void warn(GstIcaSeparate *self, char *trouble)
{
    if (trouble && g_strcmp0(trouble, self->trouble) != 0)
        GST_ELEMENT_WARNING(self, STREAM, FAILED, ("%s", trouble), (NULL));
    g_free(self->trouble);
    self->trouble = trouble;
}

static char *trouble_with(const FabSeparation *separation, int chosen)
{
    int found = separation->solution.unmixing.rows;

    if (!separation->blank && chosen >= found)
        return g_strdup_printf("there is no component %d, only %d from 0: the output is black",
                               chosen, found);
    return fab_separation_describe_trouble(separation);
}

static void post_state(GstIcaSeparate *self, const FabAggregate *aggregate,
                       const FabSeparation *separation, int chosen)
{
    const FabIcaSolution *solution = &separation->solution;
    int count = separation->blank ? 0 : solution->unmixing.rows;
    double kurtosis[FAB_ICA_MAX_INPUTS] = {0};
    GValue kurtoses = G_VALUE_INIT, unmixing = G_VALUE_INIT;
    GstStructure *fields = gst_structure_new(
        "icaseparate", "components", G_TYPE_INT, count, "component", G_TYPE_INT, chosen,
        "converged", G_TYPE_BOOLEAN, solution->converged, "iterations", G_TYPE_INT,
        solution->iterations, "restarted", G_TYPE_BOOLEAN, separation->restarted, NULL);

    for (int i = 0; i < count; i++)
        kurtosis[i] = fab_separator_kurtosis(self->separator, i);
    fab_value_set_numbers(g_value_init(&kurtoses, GST_TYPE_ARRAY), kurtosis, count);
    fab_value_set_matrix(g_value_init(&unmixing, GST_TYPE_ARRAY), &solution->unmixing);
    gst_structure_take_value(fields, "kurtosis", &kurtoses);
    gst_structure_take_value(fields, "unmixing", &unmixing);
    fab_element_post(self, aggregate->segment, aggregate->set->first, fields);
}

static gboolean take_settings(GstIcaSeparate *self, FabIcaSeparateSettings *settings,
                              GError **error)
{
    GST_OBJECT_LOCK(self);
    gboolean usable = !self->given_badly;
    *settings = self->settings;
    if (self->given_anew)
        fab_separator_reset(self->separator, &self->given);
    self->given_anew = FALSE;
    GST_OBJECT_UNLOCK(self);

    if (!usable)
        g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
                    "unmixing needs rows of equal length, none all zeros, and no more rows than "
                    "columns");
    return usable;
}

static gboolean separate(GstIcaSeparate *self, const FabAggregate *aggregate,
                         const FabImage *images, GError **error)
{
    const GstVideoFrame *out = &aggregate->frame;
    FabIcaSeparateSettings settings;

    if (!take_settings(self, &settings, error))
        return FALSE;
    const FabSeparation *separation = fab_separator_update(
        self->separator, images, aggregate->set->lead.inputs, &settings.separator, error);
    if (!separation)
        return FALSE;

    int chosen = settings.component == FAB_BEST_COMPONENT ? separation->best : settings.component;
    FAB_DEBUG(self, "component %d of %d after %d iterations%s", chosen,
              separation->solution.unmixing.rows, separation->solution.iterations,
              separation->restarted ? ", found afresh" : "");
    gssize bytes = GST_VIDEO_FRAME_COMP_PSTRIDE(out, 0);
    for (int tile = 0; tile < aggregate->tiles; tile++) {
        FabIcaCanvas canvas = {GST_VIDEO_FRAME_COMP_DATA(out, 0) + tile * bytes * images[0].width,
                               GST_VIDEO_FRAME_COMP_STRIDE(out, 0),
                               bytes == 1 ? FAB_DEPTH_8 : FAB_DEPTH_16_LE};
        fab_separator_draw(self->separator, aggregate->tiles > 1 ? tile : chosen, &canvas,
                           settings.threads);
    }

    GST_OBJECT_LOCK(self);
    if (!self->given_anew)
        self->unmixing = separation->solution.unmixing;
    self->chosen = chosen;
    GST_OBJECT_UNLOCK(self);
    warn(self, trouble_with(separation, chosen));
    if (settings.interval && (separation->restarted || self->frames % settings.interval == 0))
        post_state(self, aggregate, separation, chosen);
    self->frames++;
    return TRUE;
}

/* A moment that cannot be separated goes out black, and so is logged as not inspected. */
static gboolean process(FabAggregator *aggregator, const FabAggregate *aggregate, GError **error)
{
    GstIcaSeparate *self = FAB_ICA_SEPARATE(aggregator);
    const FabFrameSet *set = aggregate->set;
    GstVideoFrame frames[FAB_ICA_MAX_INPUTS];
    FabImage images[FAB_ICA_MAX_INPUTS] = {0};
    gboolean done = TRUE;
    int mapped = 0;

    for (; !set->absent && mapped < set->lead.inputs; mapped++) {
        if (!fab_video_frame_map(&frames[mapped], &set->infos[mapped], set->frames[mapped],
                                 GST_MAP_READ))
            break;
        images[mapped] = fab_image_from_video_frame(&frames[mapped]);
    }
    if (mapped == set->lead.inputs) {
        done = separate(self, aggregate, images, error);
    } else {
        memset(aggregate->frame.data[0], 0, aggregate->frame.info.size);
        warn(self, set->absent
                       ? g_strdup_printf("the input on pad %s has no frame in step with the "
                                         "others: the output is black until it has",
                                         GST_PAD_NAME(set->absent))
                       : g_strdup("a buffer is too short for its caps: the output is black"));
    }
    while (mapped > 0)
        gst_video_frame_unmap(&frames[--mapped]);
    return done;
}

static int count_tiles(FabAggregator *aggregator, int sources)
{
    GstIcaSeparate *self = FAB_ICA_SEPARATE(aggregator);

    GST_OBJECT_LOCK(self);
    int asked = self->given.rows ? self->given.rows : self->settings.separator.ica.components;
    int tiles = !self->settings.side_by_side ? 1 : asked ? MIN(asked, sources) : sources;
    GST_OBJECT_UNLOCK(self);
    return tiles;
}

static void stop(FabAggregator *aggregator)
{
    GstIcaSeparate *self = FAB_ICA_SEPARATE(aggregator);

    GST_OBJECT_LOCK(self);
    fab_separator_reset(self->separator, &self->given);
    GST_OBJECT_UNLOCK(self);
    self->frames = 0;
    warn(self, NULL);
}

static void finalize(GObject *object)
{
    fab_separator_free(FAB_ICA_SEPARATE(object)->separator);
    G_OBJECT_CLASS(fab_ica_separate_parent_class)->finalize(object);
}

static void fab_ica_separate_class_init(GstIcaSeparateClass *klass)
{
    FabAggregatorClass *aggregator = FAB_AGGREGATOR_CLASS(klass);

    G_OBJECT_CLASS(klass)->finalize = finalize;
    aggregator->count_tiles = count_tiles;
    aggregator->process = process;
    aggregator->stop = stop;
    fab_ica_separate_install_properties(klass);
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Independent component separator", "Filter/Effect/Video",
        "Separates mixed images or colour channels into independent components", FAB_AUTHOR);
}

static void fab_ica_separate_init(GstIcaSeparate *self)
{
    fab_ica_separate_set_defaults(self);
    self->separator = fab_separator_new();
}
