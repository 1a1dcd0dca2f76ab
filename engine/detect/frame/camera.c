#include "camera.h"

#include "engine/base/numbers.h"

#include <lapacke.h>
#include <math.h>

#define SAMPLED 512
#define NARROW 0.06F /* of its level: no real picture of cloth lies within so little */
#define LEAST_RANGE 4
#define RANGES_TO_BLACK 1.5F

#define BANDS 96
#define LANES 4
#define LANE_PIXELS 64        /* of a band */
#define SHORTEST_PERIOD 64.0F /* rows; cloth has shorter ones of its own */
#define BANDS_A_PERIOD 6
#define LEAST_CYCLES 0.9F
#define PERIOD_STEP 0.05F /* cycles in the frame */
#define SAME_PERIOD 0.15F
#define MOST_UNEVEN                                                                                \
    0.25F /* of the wave's variance: a lamp lights all lanes alike, unlike a print */
#define FAINTEST_WAVE 0.02F
#define MOST_LEFT 0.05      /* of the variance that a slope leaves, so that a lone bar is no wave */
#define MOST_LEFT_LATER 0.4 /* once the period is known, so that a defect does not lose it */
#define LEAST_TABLE 4       /* pixels */
#define DIMMEST_TABLE 6     /* grey levels */

#define MOSAIC_TILES 12
#define MOSAIC_SIDE 16     /* pixels */
#define LEAST_MOSAIC 0.04F /* of the level, between green and one of the other colours */

enum {
    CONSTANT,
    SLOPE,
    BEND, /* the vignetting */
    SINE,
    COSINE,
    TERMS
};

float fab_capture_guess_black(const FabCapture *capture)
{
    const FabBox region = capture->region;
    float values[SAMPLED] = {0};

    if (capture->unit > 1)
        return 0;
    for (int i = 0; i < SAMPLED; i++)
        values[i] = *fab_capture_at(
            capture, region.x + fab_sample_index(i * 37 % SAMPLED, SAMPLED, region.width),
            region.y + fab_sample_index(i, SAMPLED, region.height));
    const float low = fab_quantile_in_place(values, SAMPLED, 0.01F);
    const float range = fab_quantile_in_place(values, SAMPLED, 0.99F) - low;
    return range >= LEAST_RANGE && range < NARROW * low ? low - RANGES_TO_BLACK * range : 0;
}

static void map_row(FabCapture *capture, int y, float black, float gain)
{
    guint16 *row = fab_capture_at(capture, capture->region.x, y);

    for (int x = 0; x < capture->region.width; x++)
        row[x] = (guint16)(int)fab_clamp(((float)row[x] - black) * gain + 0.5F, 0, G_MAXUINT16);
}

void fab_capture_lower(FabCapture *capture, float black)
{
    for (int y = 0; y < capture->region.height; y++)
        map_row(capture, capture->region.y + y, black, 1);
}

static void measure_lane(const FabCapture *capture, int lane, float bands[BANDS])
{
    const FabBox region = capture->region;
    float mean = 1e-3F;

    for (int band = 0; band < BANDS; band++) {
        const int top = band * region.height / BANDS;
        const int rows = MAX((band + 1) * region.height / BANDS - top, 1);
        bands[band] = 0;
        for (int i = lane * LANE_PIXELS; i < (lane + 1) * LANE_PIXELS; i++) {
            const int x = i * region.width / (LANES * LANE_PIXELS);
            bands[band] += *fab_capture_at(capture, region.x + x, region.y + top + i % rows);
        }
        mean += bands[band] / BANDS;
    }
    for (int band = 0; band < BANDS; band++)
        bands[band] /= mean;
}

/* Each band's mean, over that of all. Returns the variance of the lanes about them. */
static float measure_bands(const FabCapture *capture, float bands[BANDS])
{
    float lanes[LANES][BANDS], variance = 0;

    for (int lane = 0; lane < LANES; lane++)
        measure_lane(capture, lane, lanes[lane]);
    for (int band = 0; band < BANDS; band++) {
        bands[band] = 0;
        for (int lane = 0; lane < LANES; lane++)
            bands[band] += lanes[lane][band] / LANES;
        for (int lane = 0; lane < LANES; lane++)
            variance += fab_square(lanes[lane][band] - bands[band]) / (LANES * BANDS);
    }
    return variance;
}

typedef struct {
    double weights[TERMS];
    double left; /* variance */
    float cycles;
} Fit;

/* By the first `count` terms. */
static Fit fit_bands(const float bands[BANDS], float cycles, int count)
{
    double normal[TERMS][TERMS] = {0}, sums[TERMS] = {0};
    Fit fit = {.cycles = cycles};

    for (int band = 0; band < BANDS; band++) {
        const float place = ((float)band + 0.5F) / BANDS, angle = 2 * (float)G_PI * cycles * place;
        const double terms[TERMS] = {1, place - 0.5, fab_square(place - 0.5F), sinf(angle),
                                     cosf(angle)};
        for (int j = 0; j < count; j++) {
            sums[j] += terms[j] * bands[band];
            for (int k = j; k < count; k++)
                normal[j][k] += terms[j] * terms[k];
        }
        fit.left += (double)bands[band] * bands[band] / BANDS;
    }
    normal[BEND][BEND] += 1e-3; /* over one cycle, a wave has much the same shape */
    memcpy(fit.weights, sums, sizeof sums);
    if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', count, 1, *normal, TERMS, fit.weights, TERMS) ==
        0)
        for (int k = 0; k < count; k++)
            fit.left -= fit.weights[k] * sums[k] / BANDS;
    return fit;
}

static float swing_at(FabWave wave, int rows, int y)
{
    const float from_middle = (float)y + 0.5F - (float)rows / 2;

    return wave.depth * sinf(2 * (float)G_PI * from_middle / wave.period + wave.phase);
}

static void divide_out(FabCapture *capture, FabWave wave)
{
    const FabBox region = capture->region;

    for (int y = 0; y < region.height; y++) {
        const float gain = 1 / MAX(1 + swing_at(wave, region.height, y), 0.1F);
        map_row(capture, region.y + y, 0, gain);
        for (int k = 0; k < 2 && capture->colour && y % FAB_BLOCK == FAB_BLOCK / 2; k++)
            for (int x = 0; x < capture->chroma[k].width; x++)
                fab_map_row(&capture->chroma[k], y / FAB_BLOCK)[x] *= gain;
    }
}

FabWave fab_capture_steady(FabCapture *capture, float period)
{
    const float rows = (float)capture->region.height;
    const float most_cycles = MIN(rows / SHORTEST_PERIOD, (float)BANDS / BANDS_A_PERIOD);
    const float least = MAX(period > 0 ? (1 - SAME_PERIOD) * rows / period : 0, LEAST_CYCLES);
    const float most = MIN(period > 0 ? (1 + SAME_PERIOD) * rows / period : INFINITY, most_cycles);
    float bands[BANDS];

    const float uneven = measure_bands(capture, bands);
    const Fit sloped = fit_bands(bands, 0, BEND);
    /* A lens bends the light too, so a wave is first believed by what a bend leaves. */
    const double waved = period > 0 ? sloped.left : fit_bands(bands, 0, SINE).left;
    Fit best = sloped;
    if (waved < fab_square(FAINTEST_WAVE) / 2 || uneven > MOST_UNEVEN * sloped.left)
        return (FabWave){};
    for (int i = 0; least + (float)i * PERIOD_STEP / 2 <= most; i += period > 0 ? 1 : 2) {
        const Fit fit = fit_bands(bands, least + (float)i * PERIOD_STEP / 2, TERMS);
        best = fit.left < best.left ? fit : best;
    }
    if (best.left > (period > 0 ? MOST_LEFT_LATER : MOST_LEFT) * sloped.left ||
        best.left > waved / 2)
        return (FabWave){};
    const double sine = best.weights[SINE], cosine = best.weights[COSINE];
    const FabWave wave = {rows / best.cycles, (float)(hypot(sine, cosine) / best.weights[CONSTANT]),
                          (float)(atan2(cosine, sine) + G_PI * best.cycles)};
    divide_out(capture, wave);
    return wave;
}

/* A background that had none is left with the wave's opposite. */
gboolean fab_wave_is_on_table(const FabCapture *capture, FabWave wave, FabMargins margins)
{
    const FabBox region = capture->region;
    const gboolean left = margins.sides[FAB_SIDE_LEFT] >= margins.sides[FAB_SIDE_RIGHT];
    const int width = margins.sides[left ? FAB_SIDE_LEFT : FAB_SIDE_RIGHT] / 2;
    double level = 0, swing = 0, both = 0, squares = 0;

    if (wave.period == 0 || width < LEAST_TABLE)
        return FALSE;
    for (int y = 0; y < region.height; y++) {
        const guint16 *row =
            fab_capture_at(capture, region.x + (left ? 0 : region.width - width), region.y + y);
        const double here = swing_at(wave, region.height, y);
        double mean = 0;
        for (int x = 0; x < width; x++)
            mean += (double)row[x] / width;
        level += mean / region.height;
        swing += here / region.height;
        both += mean * here / region.height;
        squares += here * here / region.height;
    }
    return level >= DIMMEST_TABLE * capture->unit &&
           both - level * swing > -level * (squares - swing * swing) / 2;
}

/* The mean at each place in the 2 x 2 cell, over that of all four. */
static void measure_mosaic(const FabCapture *capture, int left, int top, float means[4])
{
    float sums[4] = {0}, total = 1;

    for (int y = top; y < top + MOSAIC_SIDE; y++)
        for (int x = left; x < left + MOSAIC_SIDE; x++)
            sums[y % 2 * 2 + x % 2] += *fab_capture_at(capture, x, y);
    for (int k = 0; k < 4; k++)
        total += sums[k] / 4;
    for (int k = 0; k < 4; k++)
        means[k] = sums[k] / total;
}

/* The two greens lie on a diagonal and agree, and red or blue differs from them in the same sense
 * everywhere. Yarns as fine as the pixels drift out of step with them. */
gboolean fab_capture_is_bayer(const FabCapture *capture, FabBox box)
{
    int brighter[4] = {0}, darker[4] = {0};

    if (capture->colour || MIN(box.width, box.height) < MOSAIC_SIDE)
        return FALSE;
    for (int i = 0; i < MOSAIC_TILES; i++) {
        float means[4];
        measure_mosaic(capture,
                       box.x + fab_sample_index(i * 5 % MOSAIC_TILES, MOSAIC_TILES,
                                                box.width - MOSAIC_SIDE + 1),
                       box.y + fab_sample_index(i, MOSAIC_TILES, box.height - MOSAIC_SIDE + 1),
                       means);
        for (int k = 0; k < 4; k++) {
            const float excess = means[k] - (means[k ^ 1] + means[k ^ 2]) / 2;
            const float least = MAX(LEAST_MOSAIC, 3 * fabsf(means[k ^ 1] - means[k ^ 2]));
            brighter[k] += excess > least;
            darker[k] += excess < -least;
        }
    }
    for (int k = 0; k < 4; k++)
        if (MAX(brighter[k], darker[k]) >= MOSAIC_TILES - 1)
            return TRUE;
    return FALSE;
}
