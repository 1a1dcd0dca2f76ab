/* A roll that has been read from its logs, and graded with its reviews. For the worker. */
#pragma once

#include "station.h"

struct FabOpenRoll {
    json_t *row; /* in the database */
    char *folder;
    FabRoll *roll;
    FabReport report;
    gint64 changed;       /* when a review made its files stale, on the monotonic clock; or 0 */
    gboolean interrupted; /* by a crash, which its logs show only once they go on */

    /*< private >*/
    FabRollReader *readers[FAB_MOST_CAMERAS];
    json_t *reviews; /* rows, by the defect's key */
};

char *fab_roll_folder(const FabStation *station, gint64 id);

FabOpenRoll *fab_open_roll_new(FabStation *station, gint64 id, GError **error);
void fab_open_roll_free(FabOpenRoll *open);

/* Takes in what the logs have gained. If they are not `running`, a missing end is a gap. */
void fab_open_roll_read(FabOpenRoll *open, gboolean running);

/* Grades it anew, by its row and reviews as the database has them now. */
gboolean fab_open_roll_reload(FabStation *station, FabOpenRoll *open, GError **error);

/* Puts its results in the database, for the history; and with `files`, in its folder. */
gboolean fab_open_roll_save(FabStation *station, FabOpenRoll *open, gboolean files, GError **error);

/* A review holds only while its defect, which may be running, is not much larger than it was. */
static inline double fab_defect_size(const FabRollDefect *defect)
{
    return MAX(defect->patch.width, defect->patch.length);
}

/* Whether the station counts it: it is no lint, and no review has rejected it. */
gboolean fab_defect_stands(const FabRollDefect *defect);
