#include "values.h"

#include <math.h>

/* The engine works in floats. */
#define LARGEST_WEIGHT 1e12

void fab_value_set_numbers(GValue *array, const double *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        GValue number = G_VALUE_INIT;
        g_value_set_double(g_value_init(&number, G_TYPE_DOUBLE), numbers[i]);
        gst_value_array_append_and_take_value(array, &number);
    }
}

void fab_value_set_matrix(GValue *array, const FabIcaMatrix *matrix)
{
    for (int i = 0; i < matrix->rows; i++) {
        GValue row = G_VALUE_INIT;
        fab_value_set_numbers(g_value_init(&row, GST_TYPE_ARRAY), matrix->at[i], matrix->columns);
        gst_value_array_append_and_take_value(array, &row);
    }
}

static gboolean get_row(const GValue *row, int columns, double *numbers)
{
    gboolean any = FALSE;

    if (!GST_VALUE_HOLDS_ARRAY(row) || (int)gst_value_array_get_size(row) != columns)
        return FALSE;
    for (int j = 0; j < columns; j++) {
        GValue number = G_VALUE_INIT;
        if (!g_value_transform(gst_value_array_get_value(row, j),
                               g_value_init(&number, G_TYPE_DOUBLE)))
            return FALSE;
        numbers[j] = g_value_get_double(&number);
        if (!(fabs(numbers[j]) < LARGEST_WEIGHT))
            return FALSE;
        any |= fabs(numbers[j]) > 1 / LARGEST_WEIGHT;
    }
    return any;
}

gboolean fab_value_get_matrix(const GValue *array, FabIcaMatrix *matrix)
{
    *matrix = (FabIcaMatrix){(int)gst_value_array_get_size(array)};
    if (matrix->rows > 0 && GST_VALUE_HOLDS_ARRAY(gst_value_array_get_value(array, 0)))
        matrix->columns = (int)gst_value_array_get_size(gst_value_array_get_value(array, 0));
    if (matrix->rows > matrix->columns || matrix->columns > FAB_ICA_MAX_INPUTS)
        return FALSE;
    for (int i = 0; i < matrix->rows; i++)
        if (!get_row(gst_value_array_get_value(array, i), matrix->columns, matrix->at[i]))
            return FALSE;
    return TRUE;
}
