/* Sets the threshold from the tail of sound cloth's saliency. */
#pragma once

#include "engine/detect/regions.h"

/* The threshold on even cloth of which nothing is known. */
#define FAB_DEFAULT_THRESHOLD 8.0F

typedef struct {
    float peak;   /* the highest value */
    float second; /* that of the next highest mark, which one running defect cannot raise */
    /* The height of the marks that are too many to be defects: the cloth's own slubs and neps. */
    float clutter;
} FabTail;

/* Working memory. */
typedef struct {
    FabScratch tiles;
    FabRegions marks;
} FabGauge;

FabTail fab_gauge_measure(FabGauge *gauge, const FabMap *map);
void fab_gauge_clear(FabGauge *gauge);

/* What a frame is judged by. `learnt` comes from one of the two below, or is 0. */
float fab_threshold_for_frame(FabTail tail, float learnt, gboolean in_stream);

/* For frames that may hold defects, even the same one in all of them. */
float fab_threshold_for_stream(const FabTail *tails, int count);

/* For `count` of `seen` frames, of which most are clean. */
float fab_threshold_for_clean(const FabTail *tails, int count, int seen);
