/* Matrices of at most 16×16, passed by value. */
#pragma once

#include "ica.h"

FabIcaMatrix fab_ica_identity(int size);
FabIcaMatrix fab_ica_transpose(const FabIcaMatrix *a);

/* A B, and A Bᵀ. */
FabIcaMatrix fab_ica_times(const FabIcaMatrix *a, const FabIcaMatrix *b);
FabIcaMatrix fab_ica_times_transpose(const FabIcaMatrix *a, const FabIcaMatrix *b);

/* A += weight × B. */
void fab_ica_add(FabIcaMatrix *a, double weight, const FabIcaMatrix *b);
void fab_ica_scale(FabIcaMatrix *a, double factor);
double fab_ica_inner(const FabIcaMatrix *a, const FabIcaMatrix *b);

double fab_ica_dot(const double *a, const double *b, int length);
double fab_ica_row_length(const FabIcaMatrix *a, int row);
void fab_ica_scale_row(FabIcaMatrix *a, int row, double factor);

/* Of two weighted sums of signals, given the signals' own covariance. */
double fab_ica_covariance(const double *a, const double *b, const FabIcaMatrix *covariance);

/* For a covariance: eigenvectors as rows, and eigenvalues from the largest down. */
FabIcaMatrix fab_ica_eigenvectors(const FabIcaMatrix *covariance, double *eigenvalues);

/* The nearest orthogonal matrix, (A Aᵀ)^-½ A. */
FabIcaMatrix fab_ica_orthogonalise(const FabIcaMatrix *a);
