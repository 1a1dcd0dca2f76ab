/* Tells a frame's exposure from its pattern. The typical brightness cannot: it depends on which
 * part of a large check is in view, and on faults that cover half of it. */
#pragma once

#include "sheet.h"

#define FAB_BINS 256

/* How much of some cloth has each shade. */
typedef struct {
    float counts[FAB_BINS];
} FabHistogram;

void fab_histogram_count(FabHistogram *histogram, float shade);
void fab_histogram_add(FabHistogram *histogram, const FabSheet *sheet);

/* The shade to take off some cloth, so that it has the `known` levels, or with NULL those of plain
 * cloth. If it can be read as near `likely`, it is; that may be NAN. */
float fab_histogram_align(const FabHistogram *known, FabHistogram own, float likely);
float fab_histogram_align_sheet(const FabHistogram *known, const FabSheet *sheet, float likely);

/* 1 if two cloths have the same shades but for the exposure, and 0 if none alike. */
float fab_histogram_similarity(const FabHistogram *a, const FabHistogram *b);
