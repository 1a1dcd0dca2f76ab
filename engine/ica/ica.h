/* Independent component analysis of signals, by the four algorithms that the ICA paper compares.
 * For images and streams, see separator.h. */
#pragma once

#include "../base/api.h"

#include <glib-object.h>

G_BEGIN_DECLS

#define FAB_ICA_MAX_INPUTS 16

typedef enum {
    FAB_ICA_FASTICA,
    FAB_ICA_INFOMAX,
    FAB_ICA_EXTENDED_INFOMAX,
    FAB_ICA_NATURAL_GRADIENT,
} FabIcaAlgorithm;

typedef enum {
    FAB_ICA_TANH,
    FAB_ICA_GAUSSIAN, /* y exp(-y²/2) */
    FAB_ICA_CUBIC,
} FabIcaNonlinearity;

typedef struct {
    FabIcaAlgorithm algorithm;
    FabIcaNonlinearity nonlinearity; /* FastICA's g */
    gboolean deflation;              /* FastICA finds one component at a time */
    int components;                  /* principal components to keep; 0: all that there are */
    int max_iterations;
    double tolerance; /* converged once no component would take in a larger share of another */
    double step;      /* the gradient algorithms' fixed μ; 0: steps that suit the curvature */
    guint32 seed;
} FabIcaSettings;

FAB_API FabIcaSettings fab_ica_defaults(void);

typedef struct {
    int rows, columns;
    double at[FAB_ICA_MAX_INPUTS][FAB_ICA_MAX_INPUTS];
} FabIcaMatrix;

typedef struct {
    int count, length;
    const float *at[FAB_ICA_MAX_INPUTS]; /* finite numbers */
    /* What each signal was rounded to; all 0 if none was. Rounding is not taken for a component. */
    double rounding[FAB_ICA_MAX_INPUTS];
} FabIcaSignals;

typedef struct {
    /* A row for each component, a column for each signal. It applies to the signals less their
     * means, and gives unit variance. Signals that repeat others or are constant add no row. */
    FabIcaMatrix unmixing;
    double means[FAB_ICA_MAX_INPUTS];
    double kurtosis[FAB_ICA_MAX_INPUTS]; /* excess: 0 for a Gaussian */
    guint32 gaussian;                    /* a bit for each component that passes for Gaussian */
    int iterations;
    gboolean converged;
} FabIcaSolution;

/* Holds working memory only. One caller at a time. */
typedef struct FabIca FabIca;
FAB_API FabIca *fab_ica_new(void);
FAB_API void fab_ica_free(FabIca *ica);

/* With no `last` solution, starts from the seed and puts the strongest component first. Otherwise
 * starts from `last` and keeps its order and signs, if the signals have that many components. */
FAB_API void fab_ica_solve(FabIca *ica, const FabIcaSignals *signals,
                           const FabIcaSettings *settings, const FabIcaSolution *last,
                           FabIcaSolution *solution);

/* The excess kurtosis of the weighted sum of the signals; 0 if that is constant. */
FAB_API double fab_ica_kurtosis(const FabIcaSignals *signals, const double *weights);

/* Amari's index of a square unmixing × mixing, for sources of unit variance. 0 is perfect. */
FAB_API double fab_ica_performance_index(const FabIcaMatrix *unmixing, const FabIcaMatrix *mixing);

/* Enumerations whose nicks, such as "extended-infomax", are the names that users type. */
FAB_API GType fab_ica_algorithm_get_type(void);
FAB_API GType fab_ica_nonlinearity_get_type(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabIca, fab_ica_free)

G_END_DECLS
