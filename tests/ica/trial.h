/* Runs a length of printed cloth with one mark on it through the detector. */
#pragma once

#include "print.h"

typedef struct {
    int marked, found; /* frames that show the whole mark; and those whose top defect is it */
    int clean, alarms; /* frames that show none of it; and those with a defect, or not inspected */
} Trial;

/* The mark comes in once the detector has seen clean cloth. Adds to `trial`. */
void trial_run(Trial *trial, gboolean separated, guint32 seed, int inks, const float *absorbs);
