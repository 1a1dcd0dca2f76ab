#include "separator.h"

#include "../base/error.h"
#include "choice.h"
#include "colour-model.h"
#include "matrix.h"
#include "projection.h"
#include "sums.h"
#include "whitening.h"

#include <math.h>

#define FIRST_SAMPLES (1 << 18)
#define LATER_SAMPLES (1 << 14) /* adaptation averages some fifty frames of these */
#define LATER_ITERATIONS 30     /* bounds a frame's time */
#define DARK (1.0 / 32)         /* of white */
#define STRANGE_FRAMES 25       /* in a row, before it counts as another cloth */
#define MUCH_BARE 0.1           /* a solution found on such a picture serves until cloth comes */
#define FLAT (-0.1)             /* a kurtosis that is clearly sub-Gaussian */
#define SAME_COMPONENT 0.8      /* the correlation at which a component is still the same one */

/* White is this many standard deviations from mid-grey: the first frame's peak, within limits. */
#define LEAST_HEADROOM 8
#define MOST_HEADROOM 32

struct FabSeparator {
    FabIca *ica;
    FabWorkers *workers;
    FabScratch memory;
    FabIcaMatrix given;

    FabMixture mixture;
    FabIcaSignals samples;
    gboolean lit;
    guint32 frames;

    FabSeparation separation;
    FabColourModel colours;
    FabLevels levels[FAB_ICA_MAX_INPUTS];
    double spreads[FAB_ICA_MAX_INPUTS], headrooms[FAB_ICA_MAX_INPUTS];
    double bare; /* in the frame that it started on */
    int patience, strange_frames;
};

FabSeparator *fab_separator_new(void)
{
    FabSeparator *self = g_new0(FabSeparator, 1);
    self->ica = fab_ica_new();
    return self;
}

void fab_separator_free(FabSeparator *self)
{
    if (!self)
        return;
    fab_ica_free(self->ica);
    fab_workers_release(self->workers);
    fab_scratch_clear(&self->memory);
    fab_scratch_clear(&self->colours.projected);
    fab_scratch_clear(&self->colours.kept);
    g_free(self);
}

void fab_separator_reset(FabSeparator *self, const FabIcaMatrix *unmixing)
{
    self->given = unmixing ? *unmixing : (FabIcaMatrix){0};
    self->separation = (FabSeparation){0};
    self->frames = 0;
}

/* A dark frame varies too, but only by the sensor's noise. */
static gboolean is_blank(FabSeparator *self)
{
    double means[FAB_ICA_MAX_INPUTS];
    FabIcaMatrix covariance;

    self->lit = FALSE;
    FAB_CPU_PICK(fab_ica_sums)->covary(&self->samples, means, &covariance);
    for (int i = 0; i < self->samples.count; i++) {
        const FabLevels *levels = &self->levels[i];
        self->lit |= !levels->chroma && means[i] + sqrt(fabs(covariance.at[i][i])) >
                                            levels->black + DARK * levels->white;
    }
    return !self->lit || fab_ica_whitening(&covariance, self->samples.rounding).rank == 0;
}

/* The share of the picture that is dark or burnt out in every input, and so is hardly cloth. */
static double bare_share(const FabSeparator *self)
{
    int bare = 0;
    for (int t = 0; t < self->samples.length; t++) {
        gboolean dark = TRUE, burnt = TRUE;
        for (int i = 0; i < self->samples.count; i++) {
            const FabLevels *levels = &self->levels[i];
            double light = self->samples.at[i][t] - levels->black, margin = DARK * levels->white;
            dark &= levels->chroma || light < margin;
            burnt &= levels->chroma || light > levels->white - 2 * levels->black - margin;
        }
        bare += dark || burnt;
    }
    return (double)bare / self->samples.length;
}

static double spread_of(const FabSeparator *self, const double *row)
{
    return sqrt(fmax(fab_ica_covariance(row, row, &self->colours.covariance), G_MINFLOAT));
}

static void set_scales(FabSeparator *self)
{
    const FabIcaSolution *solution = &self->separation.solution;
    FabIcaSignals components = fab_ica_project(&self->samples, solution->means, &solution->unmixing,
                                               &self->colours.projected);

    for (int i = 0; i < components.count; i++) {
        double spread = self->spreads[i] = spread_of(self, solution->unmixing.at[i]);
        float peak = 0;
        for (int t = 0; t < components.length; t++)
            peak = MAX(peak, fabsf(components.at[i][t]));
        self->headrooms[i] = CLAMP(peak, LEAST_HEADROOM * spread, MOST_HEADROOM * spread);
    }
}

static void sample_tiles(FabSeparator *self, const FabIcaSettings *settings)
{
    self->samples = fab_mixture_sample_tiles(&self->mixture, LATER_SAMPLES,
                                             settings->seed + self->frames, &self->memory);
}

/* Whether a search from the last solution ends near it, as it does after a change of light. */
static gboolean resume(FabSeparator *self, const FabIcaSettings *settings,
                       const FabIcaSolution *last)
{
    FabIcaSolution *found = &self->separation.solution;
    const FabIcaMatrix *covariance = &self->colours.covariance;
    int rank = fab_ica_whitening(covariance, self->samples.rounding).rank;

    if (last->unmixing.rows != MIN(rank, self->separation.wanted))
        return FALSE;
    fab_ica_solve(self->ica, &self->samples, settings, last, found);
    for (int i = 0; i < last->unmixing.rows; i++) {
        const double *row = last->unmixing.at[i];
        if (fab_ica_covariance(row, found->unmixing.at[i], covariance) <
            SAME_COMPONENT * sqrt(fab_ica_covariance(row, row, covariance)))
            return FALSE;
    }
    return TRUE;
}

/* `last` is what the stream had until it became strange, or NULL. */
static void start(FabSeparator *self, const FabIcaSettings *settings, const FabSeparation *last)
{
    FabSeparation *separation = &self->separation;
    FabIcaSolution *solution = &separation->solution;

    self->samples =
        fab_mixture_sample(&self->mixture, FIRST_SAMPLES, settings->seed, &self->memory);
    fab_mixture_levels(&self->mixture, self->levels);
    *separation = (FabSeparation){.solution.unmixing.columns = self->mixture.count,
                                  .wanted = separation->wanted,
                                  .blank = is_blank(self)};
    if (separation->blank)
        return;

    FAB_CPU_PICK(fab_ica_sums)
        ->covary(&self->samples, self->colours.means, &self->colours.covariance);
    gboolean resumed = last && resume(self, settings, &last->solution);
    if (!resumed && self->given.rows) {
        *solution = (FabIcaSolution){self->given, .converged = TRUE};
        memcpy(solution->means, self->colours.means, sizeof solution->means);
    } else if (!resumed) {
        fab_ica_solve(self->ica, &self->samples, settings, NULL, solution);
    }
    set_scales(self);
    separation->best =
        resumed ? last->best : fab_ica_choose(&self->mixture, solution, self->levels);
    separation->restarted = TRUE;
    self->patience = self->strange_frames = 0;
    sample_tiles(self, settings);
    self->bare = bare_share(self);
    fab_colour_model_start(&self->colours, &self->samples, &solution->unmixing);
}

/* Components keep their spread on colours cloth. Scaled on each frame, one would be turned down
 * whenever a defect came into it. */
static void adapt(FabSeparator *self, const FabIcaSignals *samples,
                  const FabSeparatorSettings *settings)
{
    FabIcaSolution *held = &self->separation.solution, found;
    FabIcaSettings brief = settings->ica;

    brief.max_iterations = MIN(brief.max_iterations, LATER_ITERATIONS);
    fab_ica_solve(self->ica, samples, &brief, held, &found);
    if (found.unmixing.rows != held->unmixing.rows)
        return;
    for (int i = 0; i < found.unmixing.rows; i++) {
        double *row = held->unmixing.at[i], *towards = found.unmixing.at[i];
        double scale = self->spreads[i] / spread_of(self, towards);
        for (int j = 0; j < found.unmixing.columns; j++)
            row[j] += settings->adaptation * (scale * towards[j] - row[j]);
        fab_ica_scale_row(&held->unmixing, i, self->spreads[i] / spread_of(self, row));
    }
    held->iterations = found.iterations;
    held->converged = found.converged;
}

static void follow(FabSeparator *self, const FabSeparatorSettings *settings)
{
    FabIcaSolution *held = &self->separation.solution;
    FabIcaSignals kept;
    gboolean lost = (self->bare > MUCH_BARE && bare_share(self) < self->bare / 2) ||
                    fab_colour_model_has_lost(&self->colours, &self->samples, &held->unmixing,
                                              self->separation.best);

    /* A young solution is given up sooner: the camera may still have been finding its exposure. */
    if (lost || !fab_colour_model_sift(&self->colours, &self->samples, &held->unmixing, &kept)) {
        FabSeparation last = self->separation;
        if (++self->strange_frames > self->patience)
            start(self, &settings->ica, lost ? NULL : &last);
        return;
    }
    self->strange_frames = 0;
    self->patience = MIN(self->patience + 1, STRANGE_FRAMES);
    if (kept.length < self->samples.length / 2)
        return;

    if (fab_colour_model_follow(&self->colours, &kept, &held->unmixing, settings->adaptation) &&
        !self->separation.unsuited)
        adapt(self, &kept, settings);
    memcpy(held->means, self->colours.means, sizeof held->means);
}

static gboolean has_flat_component(const FabIcaSolution *solution)
{
    for (int i = 0; i < solution->unmixing.rows; i++)
        if (solution->kurtosis[i] < FLAT && !((solution->gaussian >> i) & 1))
            return solution->unmixing.rows > 1;
    return FALSE;
}

const FabSeparation *fab_separator_update(FabSeparator *self, const FabImage *images, int count,
                                          const FabSeparatorSettings *settings, GError **error)
{
    g_return_val_if_fail(count >= 1 && images[0].width >= 1 && images[0].height >= 1, NULL);

    FabSeparation *separation = &self->separation;
    FabMixture mixture;
    if (!fab_mixture_init(&mixture, images, count, error))
        return NULL;
    if (self->given.rows && self->given.columns != mixture.count) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_MISMATCH,
                    "the unmixing matrix has %d columns, but there are %d inputs",
                    self->given.columns, mixture.count);
        return NULL;
    }

    int asked = self->given.rows ? self->given.rows : settings->ica.components;
    int wanted = asked > 0 ? MIN(asked, mixture.count) : mixture.count;
    gboolean goes_on = separation->solution.unmixing.rows > 0 && wanted == separation->wanted &&
                       fab_mixture_is_like(&mixture, &self->mixture);
    self->mixture = mixture;
    separation->wanted = wanted;
    separation->restarted = FALSE;

    if (goes_on) {
        sample_tiles(self, &settings->ica);
        separation->blank = is_blank(self);
        if (!separation->blank && !settings->frozen)
            follow(self, settings);
    } else {
        start(self, &settings->ica, NULL);
    }
    separation->unsuited =
        settings->ica.algorithm == FAB_ICA_INFOMAX && has_flat_component(&separation->solution);
    self->frames++;
    return separation;
}

double fab_separator_kurtosis(const FabSeparator *self, int component)
{
    const FabIcaMatrix *unmixing = &self->separation.solution.unmixing;
    g_return_val_if_fail(component >= 0 && component < unmixing->rows, 0);
    return fab_ica_kurtosis(&self->samples, unmixing->at[component]);
}

void fab_separator_draw(FabSeparator *self, int component, const FabIcaCanvas *canvas, int threads)
{
    g_return_if_fail(self->mixture.count > 0 && component >= 0 && canvas->depth != FAB_DEPTH_16_BE);

    const FabSeparation *separation = &self->separation;
    FabProjection projection = {0};
    if (separation->blank && self->lit && component == separation->best)
        projection = fab_projection_for_brightness(self->levels, self->mixture.count);
    else if (!separation->blank && component < separation->solution.unmixing.rows)
        projection = fab_projection_for_component(&separation->solution, component,
                                                  self->headrooms[component], &self->samples);
    fab_projection_draw(&projection, &self->mixture, canvas,
                        fab_workers_ensure(&self->workers, threads));
}
