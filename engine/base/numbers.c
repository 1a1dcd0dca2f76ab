#include "numbers.h"

#define MOST_SAMPLED 1024

/* Moves the values below `limit`, or not above it, to the front, without a branch to mispredict. */
static int partition(float *values, int low, int high, float limit, gboolean inclusive)
{
    for (int i = low; i < high; i++) {
        float value = values[i];
        values[i] = values[low];
        values[low] = value;
        low += inclusive ? !(value > limit) : value < limit;
    }
    return low;
}

float fab_quantile_in_place(float *values, int count, float share)
{
    int rank = MIN((int)(share * (float)count), count - 1), low = 0, high = count;

    while (high - low > 1) {
        float pivot = values[(low + high) / 2];
        int below = partition(values, low, high, pivot, FALSE);
        if (rank < below)
            high = below;
        else if (below > low)
            low = below;
        else if (rank < (low = partition(values, low, high, pivot, TRUE)))
            return pivot;
    }
    return values[rank];
}

float fab_quantile(const float *values, int count, float share)
{
    float sample[MOST_SAMPLED];
    const int taken = MIN(count, MOST_SAMPLED);

    for (int i = 0; i < taken; i++)
        sample[i] = values[count > MOST_SAMPLED ? fab_sample_index(i, MOST_SAMPLED, count) : i];
    return fab_quantile_in_place(sample, taken, share);
}
