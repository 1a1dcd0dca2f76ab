/* Kurtosis would choose a sparse print, and gain would choose the sensor's noise. But a print and
 * noise recur all over the frame, while a defect is in one place. So each component's clutter is
 * its range in the median tile, and a defect is measured against that. */
#include "choice.h"

#include "../base/numbers.h"
#include "matrix.h"
#include "spoilt.h"

#include <math.h>

#define BLOCK 4 /* pixels averaged each way, as the smallest defects cover about so many */
#define LIKELY_CONTRAST 0.25

typedef struct {
    double low[FAB_TILES], high[FAB_TILES];
} Ranges;

/* Without faulty pixels: one would pass for a defect in the component that has least else. */
static void average_blocks(const FabMixture *mixture, int x, int y, int blocks,
                           double (*means)[FAB_ICA_MAX_INPUTS])
{
    const int width = blocks * BLOCK, length = width * BLOCK;
    float values[FAB_ICA_MAX_INPUTS * BLOCK * FAB_MIXTURE_RUN];
    gint32 places[BLOCK * FAB_MIXTURE_RUN];

    for (int row = 0; row < BLOCK; row++) {
        for (int i = 0; i < width; i++)
            places[row * width + i] = (y + row) * mixture->width + x + i;
        for (int input = 0; input < mixture->count; input++)
            fab_mixture_read(mixture, input, x, y + row, width,
                             values + input * length + row * width);
    }
    fab_spoilt_replace(mixture, values, length, places);
    memset(means, 0, blocks * sizeof *means);
    for (int input = 0; input < mixture->count; input++)
        for (int row = 0; row < BLOCK; row++)
            for (int block = 0; block < blocks; block++) {
                const float *first = values + input * length + row * width + block * BLOCK;
                float sum = 0;
                for (int i = 0; i < BLOCK; i++)
                    sum += first[i];
                means[block][input] += sum / (BLOCK * BLOCK);
            }
}

static void widen(Ranges *ranges, int tile, const FabIcaMatrix *unmixing, const double *block)
{
    for (int i = 0; i < unmixing->rows; i++) {
        double value = fab_ica_dot(unmixing->at[i], block, unmixing->columns);
        ranges[i].low[tile] = MIN(ranges[i].low[tile], value);
        ranges[i].high[tile] = MAX(ranges[i].high[tile], value);
    }
}

static void measure_ranges(const FabMixture *mixture, const FabIcaMatrix *unmixing, Ranges *ranges)
{
    double means[FAB_MIXTURE_RUN / BLOCK][FAB_ICA_MAX_INPUTS];
    for (int i = 0; i < unmixing->rows; i++)
        for (int tile = 0; tile < FAB_TILES; tile++) {
            ranges[i].low[tile] = INFINITY;
            ranges[i].high[tile] = -INFINITY;
        }
    for (int y = 0; y + BLOCK <= mixture->height; y += BLOCK)
        for (int x = 0; x + BLOCK <= mixture->width; x += FAB_MIXTURE_RUN) {
            int blocks = MIN(FAB_MIXTURE_RUN, mixture->width - x) / BLOCK;
            int first_tile = y * FAB_TILES_ACROSS / mixture->height * FAB_TILES_ACROSS;
            average_blocks(mixture, x, y, blocks, means);
            for (int block = 0; block < blocks; block++)
                widen(ranges, first_tile + (x + block * BLOCK) * FAB_TILES_ACROSS / mixture->width,
                      unmixing, means[block]);
        }
}

/* Most defects are a shadow, which scales every input, or a grey mark, which adds to each. A
 * component that is blind to either would let holes and broken yarns through. */
static double likely_response(const double *weights, const FabIcaSolution *solution,
                              const FabLevels *levels)
{
    double shadow = 0, grey = 0, brightness = 0;
    int lit = 0;
    for (int j = 0; j < solution->unmixing.columns; j++) {
        double light = solution->means[j] - levels[j].black;
        shadow += weights[j] * light;
        if (!levels[j].chroma) {
            grey += weights[j] * levels[j].white;
            brightness += light / levels[j].white;
            lit++;
        }
    }
    return LIKELY_CONTRAST * fmin(fabs(shadow), fabs(grey * brightness / MAX(lit, 1)));
}

int fab_ica_choose(const FabMixture *mixture, const FabIcaSolution *solution,
                   const FabLevels *levels)
{
    const FabIcaMatrix *unmixing = &solution->unmixing;
    Ranges ranges[FAB_ICA_MAX_INPUTS];
    double best_contrast = 0;
    int best = 0;

    measure_ranges(mixture, unmixing, ranges);
    for (int i = 0; i < unmixing->rows; i++) {
        float spans[FAB_TILES], widest = 0;
        for (int tile = 0; tile < FAB_TILES; tile++) {
            spans[tile] = (float)fmax(0, ranges[i].high[tile] - ranges[i].low[tile]);
            widest = fmaxf(widest, spans[tile]);
        }
        double clutter = fab_quantile_in_place(spans, FAB_TILES, 0.5F), seen = widest - clutter;
        double contrast = fmax(seen, likely_response(unmixing->at[i], solution, levels)) /
                          fmax(clutter, fab_ica_row_length(unmixing, i));
        if (contrast > best_contrast) {
            best_contrast = contrast;
            best = i;
        }
    }
    return best;
}
