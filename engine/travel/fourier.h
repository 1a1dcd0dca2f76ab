/* The two-dimensional Fourier transform that phase correlation needs. FFTW's licence would pass to
 * the plugin, and KISS FFT uses no vectors; this one transforms whole rows at a time. */
#pragma once

#include "../base/cpu.h"

#define FAB_FOURIER_MAX_SIDE 512

/* Complex numbers, row by row. The sides are powers of two, from 8 to FAB_FOURIER_MAX_SIDE. */
typedef struct {
    int width, height;
    float *re, *im;
} FabPlane;

/* exp(-2 pi i k / FAB_FOURIER_MAX_SIDE) */
typedef struct {
    float re[FAB_FOURIER_MAX_SIDE / 2], im[FAB_FOURIER_MAX_SIDE / 2];
} FabRoots;

/* A spectrum is transposed and in bit-reversed order, which products do not mind. A transform
 * exchanges the memory of `plane` and `spare`, and is not scaled. */
typedef struct {
    void (*forward)(FabPlane *plane, FabPlane *spare, const FabRoots *roots);
    void (*inverse)(FabPlane *plane, FabPlane *spare, const FabRoots *roots);
    /* Gives `a` the phase of a times b's conjugate, and the length of the two weights' product. */
    void (*cross_phase)(FabPlane *a, const FabPlane *b, const float *row_weights,
                        const float *column_weights);
    int (*highest)(const float *values, int count);
} FabFourier;

FAB_CPU_DECLARE(FabFourier, fab_fourier);
