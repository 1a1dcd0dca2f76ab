/* What stays at one place in the picture of clean cloth: dust on the optics, and sensor streaks. */
#pragma once

#include "engine/base/image.h"
#include "threshold.h"

#define FAB_DUST_BLOCK 8 /* pixels; these blocks start at the frame's corner */

typedef struct {
    guint32 column, row;
    float saliency; /* the most that is excused there */
} FabSpeck;

/* The highest saliency in each block of the frame. `map` starts at the corner of `cloth`. */
FabMap fab_dust_view(const FabMap *map, FabBox cloth, int width, int height);

/* The FabSpecks that most of the views agree on. */
GArray *fab_dust_find(const FabMap *views, int count);

/* A view's tail, with those specks lowered to the faintest that counts as one. */
FabTail fab_dust_tail_beside(const GArray *specks, const FabMap *view);

/* Lowers the map under each speck, so that it takes more than the speck to pass `threshold`. */
void fab_dust_excuse(const GArray *specks, float threshold, const FabMap *map, FabBox cloth);
