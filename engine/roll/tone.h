/* Differences of shade, as a dyer states them. */
#pragma once

#include "../detect/condition.h"

/* CIE 1976 delta E from `known` to `tone`, negative if that is darker. The camera is taken as sRGB,
 * exposed so that `known` is mid-grey. */
double fab_tone_difference(FabTone tone, FabTone known);
