/* Faults of cameras. Two are taken out of a new capture, before anything else reads it. */
#pragma once

#include "engine/detect/condition.h"
#include "web.h"

/* Some cameras put a narrow range of 16 bits on a high black level, which they do not state. This
 * is a black that gives such a picture the contrast of cloth; or 0 for any other picture. */
float fab_capture_guess_black(const FabCapture *capture);
void fab_capture_lower(FabCapture *capture, float black);

/* Under a rolling shutter, a lamp on the mains lays a sine wave over the rows. Divides that out if
 * the frame has one, and `period` is 0 or about its period in rows. */
FabWave fab_capture_steady(FabCapture *capture, float period);

/* Whether the background beside the cloth had the wave too, before that was divided out. */
gboolean fab_wave_is_on_table(const FabCapture *capture, FabWave wave, FabMargins margins);

/* Whether a grey picture has a colour sensor's 2 x 2 mosaic in it, all over `box`. */
gboolean fab_capture_is_bayer(const FabCapture *capture, FabBox box);
