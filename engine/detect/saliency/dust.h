/* What stays at one place in the picture of clean cloth: dust on the optics, and sensor streaks. */
#pragma once

#include "engine/base/image.h"
#include "threshold.h"

#define FAB_DUST_BLOCK 8 /* pixels; these blocks start at the frame's corner */

typedef struct {
    guint32 column, row;
    float saliency; /* the most that is discounted there */
} FabSpeck;

/* The highest saliency in each block of the frame. `map` has blocks of `scale` pixels, from the
 * corner of `cloth`. */
FabMap fab_dust_view(const FabMap *map, int scale, FabBox cloth, int width, int height);

/* The FabSpecks that most of the views agree on. */
GArray *fab_dust_find(const FabMap *views, int count);

/* Adds `more`, with their saliency times `scale`, to `specks`. Where both have one, the higher
 * stays. */
void fab_dust_join(GArray *specks, const GArray *more, float scale);

/* Lowers those specks in a view to the faintest that counts as one. */
void fab_dust_lower(const GArray *specks, const FabMap *view);

/* Lowers the map under each speck, so that it takes more than the speck to pass `threshold`. */
void fab_dust_discount(const GArray *specks, float threshold, const FabMap *map, FabBox cloth);
