#include "optimal.h"

#include <math.h>

/* The mean of the levels from `first` up to `end`, or NAN if there are none. */
static double mean_level(const guint32 histogram[FAB_GREY_LEVELS], int first, int end)
{
    double count = 0, sum = 0;
    for (int level = first; level < end; level++) {
        count += histogram[level];
        sum += (double)histogram[level] * level;
    }
    return count > 0 ? sum / count : NAN;
}

float fab_optimal_threshold(const guint32 histogram[FAB_GREY_LEVELS])
{
    double threshold = mean_level(histogram, 0, FAB_GREY_LEVELS);

    if (isnan(threshold))
        return 0;
    for (int round = 0, split = -1; round < FAB_GREY_LEVELS && split != (int)threshold; round++) {
        split = (int)threshold;
        double above = mean_level(histogram, split + 1, FAB_GREY_LEVELS);
        if (!isnan(above))
            threshold = (mean_level(histogram, 0, split + 1) + above) / 2;
    }
    return (float)threshold;
}
