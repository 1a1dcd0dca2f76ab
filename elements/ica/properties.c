/* The properties of icaseparate. */
#include "elements/common/fields.h"
#include "icaseparate.h"
#include "values.h"

#define DEFAULT_INTERVAL 25
#define FIELD(member) FAB_FIELD(GstIcaSeparate, member)

static void set_property(GObject *object, guint field, const GValue *value, GParamSpec *pspec)
{
    GstIcaSeparate *self = FAB_ICA_SEPARATE(object);

    if (field != FIELD(unmixing)) {
        fab_set_field(object, field, value, pspec);
        return;
    }
    GST_OBJECT_LOCK(self);
    self->given_badly = !fab_value_get_matrix(value, &self->given);
    if (self->given_badly)
        self->given.rows = 0;
    self->unmixing = self->given;
    self->given_anew = TRUE;
    GST_OBJECT_UNLOCK(self);
}

static void get_property(GObject *object, guint field, GValue *value, GParamSpec *pspec)
{
    if (field != FIELD(unmixing)) {
        fab_get_field(object, field, value, pspec);
        return;
    }
    GST_OBJECT_LOCK(object);
    fab_value_set_matrix(value, &FAB_ICA_SEPARATE(object)->unmixing);
    GST_OBJECT_UNLOCK(object);
}

static void install_search_properties(GstIcaSeparateClass *klass)
{
    FabIcaSettings usual = fab_ica_defaults();

    FAB_PROPERTY(settings.separator.ica.algorithm, enum, "algorithm", "How components are found",
                 fab_ica_algorithm_get_type(), usual.algorithm, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.separator.ica.nonlinearity, enum, "nonlinearity", "FastICA's g(y)",
                 fab_ica_nonlinearity_get_type(), usual.nonlinearity, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.separator.ica.deflation, boolean, "deflation",
                 "FastICA finds one component at a time", FALSE, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.separator.ica.components, int, "components",
                 "Principal components to keep (0: all)", 0, FAB_ICA_MAX_INPUTS, 0, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.separator.ica.max_iterations, int, "max-iterations",
                 "When a search gives up", 1, G_MAXINT, usual.max_iterations, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.separator.ica.tolerance, double, "tolerance",
                 "A search has converged once no component would take in a larger share of another",
                 0, 1, usual.tolerance, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.separator.ica.step, double, "step",
                 "A fixed step for the gradient algorithms (0: steps that suit the curvature)", 0,
                 1, 0, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.separator.ica.seed, uint, "seed",
                 "Of the starting point and the sampling", 0, G_MAXUINT, 0, FAB_PARAM_LIVE);
}

static void install_stream_properties(GstIcaSeparateClass *klass)
{
    GParamSpec *weight = g_param_spec_double("weight", "Weight", "Of one input", -G_MAXDOUBLE,
                                             G_MAXDOUBLE, 0, FAB_PARAM_LIVE);
    GParamSpec *row = gst_param_spec_array("row", "Row", "One component", weight, FAB_PARAM_LIVE);

    FAB_PROPERTY(settings.component, int, "component",
                 "Which to output, from 0 (-1: the one in which a defect would stand out most)",
                 FAB_BEST_COMPONENT, FAB_ICA_MAX_INPUTS - 1, FAB_BEST_COMPONENT, FAB_PARAM_LIVE);
    FAB_PROPERTY(chosen, int, "chosen-component", "The one being output (-1: none yet)",
                 FAB_BEST_COMPONENT, FAB_ICA_MAX_INPUTS - 1, FAB_BEST_COMPONENT, FAB_PARAM_READ);
    FAB_PROPERTY(settings.side_by_side, boolean, "side-by-side",
                 "Output all components, from left to right", FALSE, FAB_PARAM_LIVE);
    fab_install_field(klass, FIELD(unmixing),
                      gst_param_spec_array("unmixing", "Unmixing matrix",
                                           "A row for each component, a column for each input; "
                                           "set it to start from it",
                                           row, FAB_PARAM_LIVE));
    FAB_PROPERTY(settings.separator.frozen, boolean, "freeze",
                 "Hold the matrix, the means and the gains", FALSE, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.separator.adaptation, double, "adaptation",
                 "How far the solution moves towards each frame's own", 0, 1,
                 FAB_SEPARATOR_DEFAULTS.adaptation, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.interval, uint, "message-interval",
                 "Frames from one element message to the next (0: none)", 0, G_MAXUINT,
                 DEFAULT_INTERVAL, FAB_PARAM_LIVE);
    fab_install_field(klass, FIELD(settings.threads), fab_param_spec_threads());
}

void fab_ica_separate_install_properties(GstIcaSeparateClass *klass)
{
    G_OBJECT_CLASS(klass)->set_property = set_property;
    G_OBJECT_CLASS(klass)->get_property = get_property;
    install_search_properties(klass);
    install_stream_properties(klass);
}

void fab_ica_separate_set_defaults(GstIcaSeparate *self)
{
    self->settings = (FabIcaSeparateSettings){FAB_SEPARATOR_DEFAULTS, FAB_BEST_COMPONENT,
                                              .interval = DEFAULT_INTERVAL};
    self->chosen = FAB_BEST_COMPONENT;
}
