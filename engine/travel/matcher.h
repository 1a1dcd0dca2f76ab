/* Finds where a frame lies in an earlier one, the key. */
#pragma once

#include "../base/image.h"
#include "correlator.h"

typedef struct FabMatcher FabMatcher;

/* For frames of this size. */
FabMatcher *fab_matcher_new(int width, int height);
void fab_matcher_free(FabMatcher *matcher);

/* Copies the frame. `cloth` is the part of it that moves. */
void fab_matcher_set_key(FabMatcher *matcher, const FabImage *image, FabBox cloth);

/* Looks close to `guess`, in two small patches. The strength is 0 if nothing matches. */
FabPeak fab_matcher_check(FabMatcher *matcher, const FabImage *image, FabBox cloth, FabShift guess);

/* The same with patches four times as large, in which faint cloth stands out more from the noise,
 * and a pattern that merely repeats matches less. */
FabPeak fab_matcher_confirm(FabMatcher *matcher, const FabImage *image, FabBox cloth,
                            FabShift guess);

/* Looks everywhere, which costs some twenty times as much. It stops at a match of strength
 * `enough`, and gives a weaker one only if that stands out from all others: by the usual lead
 * times `caution`. */
FabPeak fab_matcher_search(FabMatcher *matcher, const FabImage *image, FabBox cloth, double enough,
                           double caution);

/* The strength of the second best match that the last search saw, or 0. */
double fab_matcher_rival(const FabMatcher *matcher);

/* Whether a shift is too small to tell from what is fixed in the picture. */
gboolean fab_shift_is_rest(FabShift shift);
