#include "correlator.h"

#include <math.h>

/* Pixels. Peaks are Gaussians this wide, so three samples give their place without bias. */
#define PEAK_SIGMA 0.8
#define PEAK_RADIUS 2

struct FabCorrelator {
    FabPlane planes[3]; /* the two pictures, and room to transpose */
    float *memory;
    FabRoots roots;
    /* Those for a side of n start at n, in bit-reversed order, and add up to 1. */
    float weights[2 * FAB_FOURIER_MAX_SIDE];
};

static void fill_weights(float *weights, int side)
{
    double sum = 0;
    for (int i = 0; i < side; i++) {
        int k = 0;
        for (int bit = 1; bit < side; bit *= 2)
            k = 2 * k + ((i & bit) != 0);
        weights[i] = exp(-2 * pow(G_PI * PEAK_SIGMA * MIN(k, side - k) / side, 2));
        sum += weights[i];
    }
    for (int i = 0; i < side; i++)
        weights[i] /= sum;
}

FabCorrelator *fab_correlator_new(int capacity)
{
    FabCorrelator *correlator = g_new0(FabCorrelator, 1);
    int spacing = capacity + 80; /* keeps the parts out of each other's cache sets */
    correlator->memory = g_aligned_alloc(6 * spacing, sizeof(float), 64);
    for (int i = 0; i < 3; i++) {
        correlator->planes[i].re = correlator->memory + 2 * i * spacing;
        correlator->planes[i].im = correlator->planes[i].re + spacing;
    }
    for (int k = 0; k < FAB_FOURIER_MAX_SIDE / 2; k++) {
        correlator->roots.re[k] = cos(2 * G_PI * k / FAB_FOURIER_MAX_SIDE);
        correlator->roots.im[k] = -sin(2 * G_PI * k / FAB_FOURIER_MAX_SIDE);
    }
    for (int side = 8; side <= FAB_FOURIER_MAX_SIDE; side *= 2)
        fill_weights(correlator->weights + side, side);
    return correlator;
}

void fab_correlator_free(FabCorrelator *correlator)
{
    g_aligned_free(correlator->memory);
    g_free(correlator);
}

FabPlane *fab_correlator_picture(FabCorrelator *correlator, int which, int width, int height)
{
    correlator->planes[which].width = width;
    correlator->planes[which].height = height;
    return &correlator->planes[which];
}

void fab_correlator_run(FabCorrelator *correlator)
{
    const FabFourier *fourier = FAB_CPU_PICK(fab_fourier);
    FabPlane *first = &correlator->planes[0], *second = first + 1, *spare = first + 2;
    fourier->forward(first, spare, &correlator->roots);
    fourier->forward(second, spare, &correlator->roots);
    fourier->cross_phase(first, second, correlator->weights + first->height,
                         correlator->weights + first->width);
    fourier->inverse(first, spare, &correlator->roots);
}

static float *sample(const FabPlane *surface, int x, int y)
{
    return &surface->re[(y & (surface->height - 1)) * surface->width + (x & (surface->width - 1))];
}

/* Where a Gaussian through three samples peaks. `strength` grows to its height there. */
static double refine(double before, double top, double after, double *strength)
{
    if (top <= 0)
        return 0;
    double left = log(MAX(before / top, 0.02)), right = log(MAX(after / top, 0.02));
    if (left + right > -1e-6)
        return 0;
    double offset = (left - right) / (2 * (left + right));
    *strength *= exp((right - left) * offset / 4);
    return offset;
}

void fab_correlator_clear(FabCorrelator *correlator, FabShift around, int radius)
{
    int x = (int)lround(around.x), y = (int)lround(around.y);
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            *sample(&correlator->planes[0], x + dx, y + dy) = 0;
}

FabPeak fab_correlator_take_peak(FabCorrelator *correlator)
{
    const FabPlane *surface = &correlator->planes[0];
    int width = surface->width, height = surface->height;
    int at = FAB_CPU_PICK(fab_fourier)->highest(surface->re, width * height);
    int x = (at % width + width / 2) % width - width / 2;
    int y = (at / width + height / 2) % height - height / 2;

    double top = surface->re[at];
    FabPeak peak = {{x, y}, top};
    peak.shift.x +=
        refine(*sample(surface, x - 1, y), top, *sample(surface, x + 1, y), &peak.strength);
    peak.shift.y +=
        refine(*sample(surface, x, y - 1), top, *sample(surface, x, y + 1), &peak.strength);

    fab_correlator_clear(correlator, (FabShift){x, y}, PEAK_RADIUS);
    return peak;
}
