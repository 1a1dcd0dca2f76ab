#include "histogram.h"

#include "engine/base/numbers.h"

#include <math.h>

#define BIN 0.025F
enum {
    MIDDLE = FAB_BINS * 5 / 8
}; /* the bin of a shade of 0 */
#define SAMPLED 1024
#define SHIFTS 64         /* bins each way */
#define PLAIN_SPREAD 1.5F /* bins */
#define NEAR 0.1F
#define AS_GOOD 0.45F /* of the best overlap: a fifth of the frame is enough */

void fab_histogram_count(FabHistogram *histogram, float shade)
{
    const int bin = (int)fab_clamp(shade / BIN + MIDDLE + 0.5F, 1, FAB_BINS - 2);

    for (int near = -1; near <= 1; near++)
        histogram->counts[bin + near] += near ? 1 : 2;
}

void fab_histogram_add(FabHistogram *histogram, const FabSheet *sheet)
{
    const FabMap *shade = &sheet->planes[FAB_PLANE_SHADE];
    const int places = (sheet->width - 1) * (sheet->height - 1), taken = MIN(places, SAMPLED);

    for (int i = 0; i < taken; i++) {
        const int at = fab_sample_index(i, taken, places), y = at / (sheet->width - 1);
        const float *above = fab_map_row(shade, y) + at % (sheet->width - 1);
        const float *below = above + sheet->width;
        fab_histogram_count(histogram, (above[0] + above[1] + below[0] + below[1]) / 4);
    }
}

/* Bhattacharyya's, but for a factor. Both are roots of counts. */
static float overlap(const FabHistogram *known, const FabHistogram *own, int shift)
{
    const int first = MAX(-shift, 0), end = FAB_BINS - MAX(shift, 0);
    float sum = 0;

#pragma omp simd reduction(+ : sum)
    for (int i = first; i < end; i++)
        sum += known->counts[i] * own->counts[i + shift];
    return sum;
}

float fab_histogram_align(const FabHistogram *known, FabHistogram own, float likely)
{
    FabHistogram wanted;
    float overlaps[2 * SHIFTS + 1], shade = 0, best = 0;

    for (int i = 0; i < FAB_BINS; i++) {
        own.counts[i] = sqrtf(own.counts[i]);
        wanted.counts[i] = known ? sqrtf(known->counts[i])
                                 : MAX(1 - fabsf((float)(i - MIDDLE)) / (3 * PLAIN_SPREAD), 0);
    }
    for (int i = 0; i <= 2 * SHIFTS; i++)
        overlaps[i] = overlap(&wanted, &own, i - SHIFTS);
    for (int i = 1; i < 2 * SHIFTS; i++) {
        const float before = overlaps[i] - overlaps[i - 1], after = overlaps[i] - overlaps[i + 1];
        if (before <= 0 || after < 0)
            continue;
        const float peak = BIN * ((float)(i - SHIFTS) + (before - after) / (2 * (before + after)));
        const float worth = fabsf(peak - likely) < NEAR ? overlaps[i] / AS_GOOD : overlaps[i];
        if (worth > best) {
            best = worth;
            shade = peak;
        }
    }
    return shade;
}

float fab_histogram_align_sheet(const FabHistogram *known, const FabSheet *sheet, float likely)
{
    FabHistogram own = {0};

    fab_histogram_add(&own, sheet);
    return fab_histogram_align(known, own, likely);
}

float fab_histogram_similarity(const FabHistogram *a, const FabHistogram *b)
{
    FabHistogram roots[2];
    float best = 0;

    for (int i = 0; i < FAB_BINS; i++) {
        roots[0].counts[i] = sqrtf(a->counts[i]);
        roots[1].counts[i] = sqrtf(b->counts[i]);
    }
    for (int shift = -SHIFTS; shift <= SHIFTS; shift++)
        best = MAX(best, overlap(&roots[0], &roots[1], shift));
    return best /
           sqrtf(overlap(&roots[0], &roots[0], 0) * overlap(&roots[1], &roots[1], 0) + 1e-6F);
}
