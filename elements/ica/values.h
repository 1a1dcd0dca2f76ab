/* Numbers and matrices as GstValueArrays, which launch lines write as <<1.0,0.0>,<0.0,1.0>>. */
#pragma once

#include <gst/gst.h>

#include "engine/ica/ica.h"

/* These append to an empty GST_TYPE_ARRAY. */
void fab_value_set_numbers(GValue *array, const double *numbers, int count);
void fab_value_set_matrix(GValue *array, const FabIcaMatrix *matrix);

/* Fails for rows that are unequal, all zeros, or more than the columns. No rows at all will do. */
gboolean fab_value_get_matrix(const GValue *array, FabIcaMatrix *matrix);
