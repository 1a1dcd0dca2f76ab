/* What reading, merging and grading share. */
#pragma once

#include "each.h"
#include "grade.h"

/* Where a camera's view was at some moment. */
typedef struct {
    double y;
    double keys[2]; /* by FabKey; NAN if unknown */
} FabMark;

/* What cameras have in common, the better first. */
typedef enum {
    FAB_KEY_ENCODER,
    FAB_KEY_CLOCK,
    FAB_KEY_NONE,
} FabKey;

FabRoll *fab_roll_copy(const FabRoll *roll);
void fab_roll_note(FabRoll *roll, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Replaces every patch of the roll by what `move` makes of it. */
typedef FabPatch (*FabMoveFunc)(FabPatch patch, gconstpointer data);
void fab_roll_move(FabRoll *roll, FabMoveFunc move, gconstpointer data);

/* Removes the defects whose score was set to NAN. The order of the rest changes. */
void fab_roll_sweep(FabRoll *roll);

/* Moves all but the strips of `other` to the end of `roll`'s. */
void fab_roll_take(FabRoll *roll, FabRoll *other);

/* An assessed roll's points, with the worst that its gaps could hide. */
FabScorecard *fab_roll_score_worst(const FabRoll *roll, double unit);

/* Points for each 100 square units; NAN of no area. */
double fab_per_100(gint64 points, double area, double unit);

FabPatch fab_patch_union(FabPatch a, FabPatch b);

/* Sorts anything that begins with a FabPatch: along the roll, then across it. */
int fab_patch_order(gconstpointer a, gconstpointer b);
