/* The flaws of a simulated roll as text: those to plant, and the file that says what was shown. */
#pragma once

#include "engine/cloth/simulator.h"
#include "engine/log/frame-log.h"

/* Plants "KIND:X,Y,WIDTH,HEIGHT;..." */
gboolean fab_simulator_plant_list(FabSimulator *simulator, const char *list, GError **error);

typedef struct {
    FabFrameLog *file;
    gint64 rows; /* of the roll that have come into view */
} FabTruth;

/* Writes the line of a frame, and one for each flaw that comes into view with it. */
gboolean fab_truth_write(FabTruth *truth, FabSimulator *simulator, guint64 number, gint64 top,
                         int height, gboolean dropped, GError **error);
