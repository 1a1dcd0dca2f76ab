/* What a frame would look like if its cloth were sound: a pattern, under a light. */
#pragma once

#include "engine/detect/frame/shade.h"
#include "match.h"

/* Starts as zeros, and keeps its memory from frame to frame. */
typedef struct {
    FabView view;
    FabSheet seen;
    FabShade whole; /* its level and tint are set right once the rest is filled in */

    gboolean matched; /* or else the cloth is plain, and `pattern` is unset */
    FabSheet pattern;
    float texture; /* the pattern's median */
    float one_way; /* as by fab_repeats_one_way() */
    float shade;   /* of the sound cloth, against the level of `seen` */
    /* By how much each plane of `seen` is usually over the pattern's, or over 0. */
    float offsets[FAB_PLANES];
    /* Of each cell. Lamps and the lens change the shade and the texture slowly over the frame. */
    const float *ripples[FAB_GREY_PLANES];
    const float *light; /* as luma */

    FabScratch sheets[2], cells[FAB_GREY_PLANES], work;
} FabExpectation;

/* Fills in `view`, `seen` and `whole`. The capture and the cloth must outlast the frame's other
 * steps. */
void fab_expectation_begin(FabExpectation *expectation, const FabCapture *capture,
                           const FabWeb *cloth, FabWorkers *workers);

/* One of these fills in the rest. `known` is the article's shade, or NULL. */
void fab_expect_plain(FabExpectation *expectation, const FabShade *known, FabWorkers *workers);
void fab_expect_pattern(FabExpectation *expectation, FabSearch search, const FabShade *known,
                        FabWorkers *workers);

/* The share of the variation that the pattern leaves, and the most for it to be of use. In
 * `trusted` cloth, thin lines and small marks count by their squares, so that pinstripes are a
 * pattern. */
#define FAB_MOST_UNEXPLAINED 0.5F
float fab_expectation_unexplained(const FabExpectation *expectation, gboolean trusted);

void fab_expectation_clear(FabExpectation *expectation);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FabExpectation, fab_expectation_clear)
