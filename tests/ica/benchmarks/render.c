/* Writes eight RGB frames of printed cloth, 1920×1080, to standard output. */
#include "../print.h"

#include <stdio.h>

int main(void)
{
    const Print print = {1, 1920, 1080, .inks = 2, .light = 1};
    gsize row = (gsize)3 * print.width, rows = print.height;

    for (int n = 0; n < 8; n++) {
        g_autofree guint8 *pixels = print_render(&print, 200 * n);
        if (fwrite(pixels, row, rows, stdout) != rows)
            return 1;
    }
    return 0;
}
