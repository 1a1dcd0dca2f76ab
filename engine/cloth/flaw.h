/* Flaws, painted on any surface. Each is a shape, and something that is wrong inside it. */
#pragma once

#include "simulator.h"
#include "surface.h"

typedef enum {
    FAB_FAULT_STAIN,   /* lighter or darker */
    FAB_FAULT_COVER,   /* the weave is hidden or gone: a knot, a foreign fibre, a hole */
    FAB_FAULT_DYE,     /* only the light or only the dark yarn is wrong */
    FAB_FAULT_CREASE,  /* light on one side and dark on the other */
    FAB_FAULT_CORD,    /* a loose yarn, with a shadow on each side */
    FAB_FAULT_STRANDS, /* loose yarns side by side, no lighter or darker than the cloth */
    FAB_FAULT_SHIFT,   /* a mispick or wrong draw */
    FAB_FAULT_TANGLE,  /* yarns out of place */
    FAB_FAULT_DENSITY, /* too many or too few yarns */
    FAB_FAULT_FLOAT,   /* yarns that run on without interlacing */
    FAB_FAULT_SLIP,    /* a missing or doubled yarn: all the cloth beyond it is out of step */
} FabFault;

typedef struct {
    double x, y; /* its centre */
    float angle;
    float half_length, half_width;
    gboolean round;
    float ragged, bend, bend_size, softness, patchy;

    FabFault fault;
    float tone;    /* the logarithm of the change in shade */
    float texture; /* how much of the weave's contrast is left */
    float amount;  /* of the shift or tangle in pixels, or the factor on the density */
    gboolean across;
    guint32 seed;
} FabBlemish;

/* A flaw of the given kind and box that is plain to the eye. */
FabBlemish fab_blemish_plain(const FabFlaw *flaw, const FabSurface *surface);

/* Paints the part in row y. `cover`, unless NULL, gets how far each pixel is inside the flaw. */
void fab_blemish_draw(const FabBlemish *blemish, const FabSurface *surface, gint64 y, int width,
                      float *reflectance, float *cover);
