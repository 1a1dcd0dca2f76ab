#include "tone.h"

#include <math.h>

#define MID_GREY 0.466 /* L* = 50 */

static double linear(double value)
{
    return value > 0.04045 ? pow((value + 0.055) / 1.055, 2.4) : value / 12.92;
}

static double compress(double share)
{
    return share > 216.0 / 24389 ? cbrt(share) : (24389.0 / 27 * share + 16) / 116;
}

static void to_lab(double luma, const float tint[2], double lab[3])
{
    const double red = linear(luma * (1 + 1.402 * tint[1]));
    const double green = linear(luma * (1 - 0.3441 * tint[0] - 0.7141 * tint[1]));
    const double blue = linear(luma * (1 + 1.772 * tint[0]));
    const double x = compress((0.4124 * red + 0.3576 * green + 0.1805 * blue) / 0.9505);
    const double y = compress(0.2126 * red + 0.7152 * green + 0.0722 * blue);
    const double z = compress((0.0193 * red + 0.1192 * green + 0.9505 * blue) / 1.089);

    lab[0] = 116 * y - 16;
    lab[1] = 500 * (x - y);
    lab[2] = 200 * (y - z);
}

double fab_tone_difference(FabTone tone, FabTone known)
{
    double a[3], b[3];

    to_lab(MID_GREY * tone.level / known.level, tone.tint, a);
    to_lab(MID_GREY, known.tint, b);
    return copysign(hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]), a[0] - b[0]);
}
