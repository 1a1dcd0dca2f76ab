/* The loops over samples. */
#pragma once

#include "../base/cpu.h"
#include "ica.h"

/* Means over the samples, for one weighted sum y of the signals z and a nonlinearity g. Here
 * g(y) is short for g(y + bias). */
typedef struct {
    double g_z[FAB_ICA_MAX_INPUTS]; /* g(y) z */
    double g, slope, slope_y2;      /* g(y), g'(y), and g'(y) y² */
    double y3, y4;
} FabIcaMeans;

typedef struct {
    void (*covary)(const FabIcaSignals *signals, double *means, FabIcaMatrix *covariance);
    /* out = weights · (signals - means) */
    void (*project)(const FabIcaSignals *signals, const double *means, const double *weights,
                    float *out);
    void (*expect)(const FabIcaSignals *signals, const double *weights, double bias,
                   FabIcaNonlinearity g, FabIcaMeans *means);
} FabIcaSums;

FAB_CPU_DECLARE(FabIcaSums, fab_ica_sums);
