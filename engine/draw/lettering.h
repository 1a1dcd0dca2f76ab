/* Capitals and digits drawn with a round pen, so the overlay needs no fonts on the machine. */
#pragma once

#include "canvas.h"

typedef struct {
    int width, height; /* of each character's cell */
    guint8 *cells;
} FabLettering;

/* A FabLettering starts as zeros. This draws its characters, unless they have that height. */
FAB_API void fab_lettering_resize(FabLettering *lettering, int height);
FAB_API void fab_lettering_clear(FabLettering *lettering);

/* Small letters become capitals, and what has no character becomes a space. */
FAB_API void fab_lettering_write(const FabLettering *lettering, const FabCanvas *canvas, int x,
                                 int y, const char *text, FabInk ink);
