/* Small symmetric matrices, through LAPACK. */
#pragma once

#include <glib.h>

/* Replaces `matrix` by its eigenvectors, one to a row, in rising order of `values`. */
gboolean fab_symmetric_eigen(int size, double *matrix, double *values);

/* The matrix that has these eigenvectors and values. */
void fab_symmetric_compose(int size, const double *vectors, const double *values, double *matrix);
