/* Kinds of defect, and the four-point system of ASTM D5430 as inspection firms apply it. */
#pragma once

#include "roll.h"

#define FAB_MOST_POINTS 4

/* For sorting: -1, 0 or 1. */
#define FAB_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* From an axis of the picture to a roll that runs aslant of it, and is `stretch` times as long.
 * What is round keeps its size. */
FabPatch fab_patch_stretch(FabPatch patch, double stretch);

/* Its name in logs and reports. The patch is in mm if `scaled`, else in pixels. */
const char *fab_kind_of(FabPatch patch, FabNature nature, gboolean scaled);
FabNature fab_nature_of_kind(const char *kind);

/* What one defect is worth, in millimetres. A long one has 4 points for each `unit`, the metre or
 * the yard, in which it is over 230 mm; and narrow cloth for each that it reaches into. */
gint64 fab_points_of(FabPatch patch, FabNature nature, double unit);
/* In one of those units. */
int fab_points_by_size(FabPatch patch, FabNature nature);

/* Adds up a roll's points, with at most 4 in any unit of length. */
typedef struct FabScorecard FabScorecard;
FabScorecard *fab_scorecard_new(double unit);
void fab_scorecard_free(FabScorecard *card);
/* `points` go to each unit that the defect counts in. Returns their sum. */
gint64 fab_scorecard_add(FabScorecard *card, FabPatch patch, FabNature nature, int points);
/* The worst that a stretch could hide: 4 points in each unit that it touches. */
void fab_scorecard_add_unseen(FabScorecard *card, FabPatch patch);
gint64 fab_scorecard_total(FabScorecard *card);
/* Those of `count` units, one by one. */
void fab_scorecard_read(FabScorecard *card, gint64 first, int count, guint8 *points);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabScorecard, fab_scorecard_free)
