/* The steps that the ablation can leave out, to measure what each is worth. */
#pragma once

#include <glib.h>

typedef enum {
    FAB_STEP_MATCHES,  /* the expected picture; without it, all cloth is taken as plain */
    FAB_STEP_LIGHT,    /* the vignetting that is divided out */
    FAB_STEP_RIPPLE,   /* and the uneven light beside it */
    FAB_STEP_NETWORK,  /* the sparse part of its features */
    FAB_STEP_GROUNDS,  /* the discount for a pattern's edges and grounds */
    FAB_STEP_RIM,      /* the discount along the frame's sides */
    FAB_STEP_LINES,    /* the gain for what persists along a yarn */
    FAB_STEP_SHADE,    /* the differences from the expected picture: in brightness, */
    FAB_STEP_TEXTURE,  /* in contrast, */
    FAB_STEP_COLOUR,   /* in tint, */
    FAB_STEP_SPECK,    /* and over a few pixels */
    FAB_STEP_SELVEDGE, /* the discount for what is usual along the cloth's edge */
    FAB_STEP_DUST,     /* and for what a recipe saw fixed in the picture */
    FAB_STEP_SHADING,  /* a stream's change of light from its earlier frames */
    FAB_STEP_CONFIRM,  /* a stream's second look */
    FAB_STEP_REFINE,   /* outlines to the pixel */
    FAB_STEPS
} FabStep;

/* TRUE unless FABRICINSPECT_WITHOUT lists its name, as in "lines,rim". */
gboolean fab_step_is_on(FabStep step);
