/* Measures the travel of cloth under an area camera, from its pictures alone. */
#pragma once

#include "matcher.h"

typedef struct FabOdometer FabOdometer;

/* For frames of this size. */
FabOdometer *fab_odometer_new(int width, int height);
void fab_odometer_free(FabOdometer *odometer);

typedef enum {
    FAB_TRAVEL_MEASURED,
    FAB_TRAVEL_ESTIMATED, /* the frames share no cloth that can be matched; from the last speed */
    FAB_TRAVEL_UNKNOWN,   /* and there is no recent speed; or this is the first frame */
} FabTravelKind;

/* How far the view has moved over the cloth since the last call, `elapsed` frame times ago. */
FabTravelKind fab_odometer_step(FabOdometer *odometer, const FabImage *image, FabBox cloth,
                                double elapsed, FabShift *step);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabOdometer, fab_odometer_free)
