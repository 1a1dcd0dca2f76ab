/* A lamp's flicker and bars of shade in the cloth can give a frame the same wave. Only the bars
 * travel with the cloth, and leave the table alone. */
#pragma once

#include "course.h"

/* Starts as zeros. */
typedef struct {
    FabWave last;
    double origin; /* of the last frame, down the picture */
    double slip;   /* radians, of the wave over the cloth */
    int steps;     /* for which it has stayed with the cloth */
} FabBars;

/* For the frame that `course` has just placed. Whether its wave may be the cloth's. */
gboolean fab_bars_add(FabBars *bars, const FabCourse *course, FabWave wave);
