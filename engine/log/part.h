/* One unbroken part of a roll in a log: the records from a `roll` line to its `roll-end`. */
#pragma once

#include "engine/base/json.h"
#include "engine/roll/roll-private.h"

typedef struct {
    gint64 items, picture_bytes;
} FabPartBudget;

typedef struct {
    FabRoll *roll; /* in pixels, from the part's own first row */
    gboolean line_scan, continues;
    double mm_across, mm_along; /* 0 without a scale */
    gboolean camera_lost;       /* after it */
    gboolean input_cut;         /* its input ended too soon */
    gint64 line;                /* in the log, of the record that is being added */

    /*< private >*/
    GHashTable *by_id; /* a defect's place in the roll's array, plus one */
    guint narrow;      /* likewise, of the last narrow stretch */
    double next_line;
    gboolean damaged;         /* since the last travel line */
    double position, stretch; /* in that line */
    FabPartBudget *used;
} FabPart;

/* From a `roll` record; NULL if that is not whole. The part adds what it keeps to `used`. */
FabPart *fab_part_new(const json_t *record, FabPartBudget *used);
void fab_part_free(FabPart *part);

/* Any other record of the tracker's. FALSE if it cannot be from this part. */
gboolean fab_part_add(FabPart *part, const char *type, const json_t *record);
void fab_part_add_notice(FabPart *part, const json_t *record);
void fab_part_add_settings(FabPart *part, const json_t *record);

/* A new roll of the records so far. Unless more are to come, a missing end is a gap. */
FabRoll *fab_part_roll(const FabPart *part, gboolean running);
