#include "product.h"

#include <string.h>

static guint32 to_bfloat16(float value)
{
    guint32 bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

void fab_product_to_bf16(const float *b, int rows, int columns, float *bf16)
{
    for (int row = 0; row < rows; row += 2, b += 2 * columns)
        for (int n = 0; n < columns; n++) {
            const guint32 pair = to_bfloat16(b[n]) | to_bfloat16(b[columns + n]) << 16;
            memcpy(bf16++, &pair, sizeof pair);
        }
}
