/* The forms of a product's weights in 16 bits. */
#include "product.h"

#include <float.h>
#include <math.h>
#include <string.h>

static guint32 to_bfloat16(float value)
{
    guint32 bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

static guint32 to_int16(float value, float step)
{
    return (guint16)lrintf(value / step);
}

/* The finest step at which each weight fits in 16 bits, and no sum can pass 32. */
static float step_of(const float *column, int rows, int columns)
{
    const int most_steps = G_MAXINT32 / FAB_PRODUCT_MOST_INT16 - rows; /* of a column, in all */
    float most = 0, total = 0;

    for (int row = 0; row < rows; row++, column += columns) {
        most = MAX(most, fabsf(*column));
        total += fabsf(*column);
    }
    return MAX(MAX(most / G_MAXINT16, total / (float)most_steps), FLT_MIN);
}

void fab_product_round(const float *b, int rows, int columns, float *rounded)
{
    const gssize half = (gssize)rows / 2 * columns;
    float *steps = rounded + 2 * half;

    for (int n = 0; n < columns; n++)
        steps[n] = step_of(b + n, rows, columns);
    for (int row = 0; row < rows; row += 2, b += 2 * columns)
        for (int n = 0; n < columns; n++, rounded++) {
            const guint32 bf16 = to_bfloat16(b[n]) | to_bfloat16(b[columns + n]) << 16;
            const guint32 int16 = to_int16(b[n], steps[n]) | to_int16(b[columns + n], steps[n])
                                                                 << 16;
            memcpy(rounded, &bf16, sizeof bf16);
            memcpy(rounded + half, &int16, sizeof int16);
        }
}
