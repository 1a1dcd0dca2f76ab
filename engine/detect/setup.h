/* Tells whoever installs a camera whether its picture is fit to inspect by. */
#pragma once

#include "segmenter.h"

typedef enum {
    FAB_SETUP_FOCUS,
    FAB_SETUP_EXPOSURE,
    FAB_SETUP_LIGHT,
    FAB_SETUP_FLICKER,
    FAB_SETUP_EDGES,
    FAB_SETUP_CHECKS
} FabSetupCheck;

/* Means over the last few frames. It starts as zeros. */
typedef struct {
    int frames, inspected;
    FabVerdict verdict;
    int size[2];
    float steps[2][3];    /* squared, between pixels 1, 2 and 4 apart, by x and by y */
    float level, clipped; /* as shares of white, and of the pixels */
    float blurred;        /* the share of frames in which the inspection said so */
    float last_level, jitter, bands;
    int successions; /* of one frame of a stream by another */
    FabGauge gauge;
} FabSetup;

/* `follows`: the frame comes straight after the last one, from the same camera. */
FAB_API void fab_setup_add(FabSetup *setup, const FabImage *image, const FabFindings *findings,
                           gboolean follows);

typedef struct {
    const char *name;
    const char *state; /* "good", "poor" or "unknown" */
    double value;      /* or NAN */
    char reading[48];  /* the value for people */
    const char *advice;
} FabSetupFinding;

FAB_API FabSetupFinding fab_setup_judge(const FabSetup *setup, FabSetupCheck check);

/* Pixels from edge to edge; NAN unless both are in view. */
FAB_API double fab_setup_width(const FabSetup *setup);
