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

    fab_install_field(klass, FIELD(settings.separator.ica.algorithm),
                      g_param_spec_enum("algorithm", "Algorithm", "How components are found",
                                        fab_ica_algorithm_get_type(), usual.algorithm,
                                        FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(settings.separator.ica.nonlinearity),
                      g_param_spec_enum("nonlinearity", "Nonlinearity", "FastICA's g(y)",
                                        fab_ica_nonlinearity_get_type(), usual.nonlinearity,
                                        FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(settings.separator.ica.deflation),
                      g_param_spec_boolean("deflation", "Deflation",
                                           "FastICA finds one component at a time", FALSE,
                                           FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(settings.separator.ica.components),
                      g_param_spec_int("components", "Components",
                                       "Principal components to keep (0: all)", 0,
                                       FAB_ICA_MAX_INPUTS, 0, FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(settings.separator.ica.max_iterations),
                      g_param_spec_int("max-iterations", "Most iterations",
                                       "When a search gives up", 1, G_MAXINT, usual.max_iterations,
                                       FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(settings.separator.ica.tolerance),
                      g_param_spec_double("tolerance", "Tolerance",
                                          "A search has converged once no component would take "
                                          "in a larger share of another",
                                          0, 1, usual.tolerance, FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(settings.separator.ica.step),
                      g_param_spec_double("step", "Step",
                                          "A fixed step for the gradient algorithms (0: steps "
                                          "that suit the curvature)",
                                          0, 1, 0, FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(settings.separator.ica.seed),
                      g_param_spec_uint("seed", "Seed", "Of the starting point and the sampling", 0,
                                        G_MAXUINT, 0, FAB_PARAM_LIVE));
}

static void install_stream_properties(GstIcaSeparateClass *klass)
{
    GParamSpec *weight = g_param_spec_double("weight", "Weight", "Of one input", -G_MAXDOUBLE,
                                             G_MAXDOUBLE, 0, FAB_PARAM_LIVE);
    GParamSpec *row = gst_param_spec_array("row", "Row", "One component", weight, FAB_PARAM_LIVE);

    fab_install_field(klass, FIELD(settings.component),
                      g_param_spec_int("component", "Component",
                                       "Which to output, from 0 (-1: the one in which a defect "
                                       "would stand out most)",
                                       FAB_BEST_COMPONENT, FAB_ICA_MAX_INPUTS - 1,
                                       FAB_BEST_COMPONENT, FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(chosen),
                      g_param_spec_int("chosen-component", "Chosen component",
                                       "The one being output (-1: none yet)", FAB_BEST_COMPONENT,
                                       FAB_ICA_MAX_INPUTS - 1, FAB_BEST_COMPONENT, FAB_PARAM_READ));
    fab_install_field(klass, FIELD(settings.side_by_side),
                      g_param_spec_boolean("side-by-side", "Side by side",
                                           "Output all components, from left to right", FALSE,
                                           FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(unmixing),
                      gst_param_spec_array("unmixing", "Unmixing matrix",
                                           "A row for each component, a column for each input; "
                                           "set it to start from it",
                                           row, FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(settings.separator.frozen),
                      g_param_spec_boolean("freeze", "Freeze",
                                           "Hold the matrix, the means and the gains", FALSE,
                                           FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(settings.separator.adaptation),
                      g_param_spec_double("adaptation", "Adaptation",
                                          "How far the solution moves towards each frame's own", 0,
                                          1, FAB_SEPARATOR_DEFAULTS.adaptation, FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(settings.interval),
                      g_param_spec_uint("message-interval", "Message interval",
                                        "Frames from one element message to the next (0: none)", 0,
                                        G_MAXUINT, DEFAULT_INTERVAL, FAB_PARAM_LIVE));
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
