#include "calibration.h"

#include "engine/base/numbers.h"

float fab_map_peak(const FabMap *map)
{
    float peaks[16] = {0}, peak = 0;
    gsize count = (gsize)map->width * map->height, i = 0;

    for (; i + 16 <= count; i += 16)
#pragma omp simd
        for (int k = 0; k < 16; k++)
            peaks[k] = MAX(peaks[k], map->values[i + k]);
    for (; i < count; i++)
        peak = MAX(peak, map->values[i]);
    for (int k = 0; k < 16; k++)
        peak = MAX(peak, peaks[k]);
    return peak;
}

float fab_threshold_for(const float *peaks, int count)
{
    return MAX(K("TMIN", 5), K("MARGIN", 1.6F) * fab_quantile(peaks, count, K("TQ", 0.5F)));
}
