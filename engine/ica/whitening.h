/* Centring, whitening and PCA: section 2.1 of the ICA paper. */
#pragma once

#include "../base/scratch.h"
#include "ica.h"

typedef struct {
    /* Q = D^-½ Eᵀ, strongest direction first, and the transpose of its inverse. Rows past `rank`
     * hold nothing but rounding; they are scaled as if they varied by one step of it. */
    FabIcaMatrix whiten, colour;
    int rank;
} FabIcaWhitening;

FabIcaWhitening fab_ica_whitening(const FabIcaMatrix *covariance, const double *rounding);

/* What one step of the signals' rounding comes to in their weighted sum. */
double fab_ica_rounding_of(const double *weights, const FabIcaSignals *signals);

/* The signals, less their means, through each row of `matrix`. `memory` grows to hold them. */
FabIcaSignals fab_ica_project(const FabIcaSignals *signals, const double *means,
                              const FabIcaMatrix *matrix, FabScratch *memory);
