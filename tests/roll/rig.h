/* A simulated line with a perfect detector, so that a test sees the tracker's faults alone. */
#pragma once

#include "engine/cloth/simulator.h"
#include "engine/roll/each.h"
#include "engine/roll/roll.h"
#include "engine/roll/tracker.h"

typedef struct {
    FabSimulatorSettings cloth;
    FabTrackerSettings settings;
    FabDirection direction; /* that the cloth really takes; AUTO is UP */
    int left, width;        /* the part of the cloth that the camera sees; 0: all of it */
    FabVerdict verdict;
    gint64 missed;         /* told to the next frame */
    double encoder, clock; /* NAN: none */
    FabBox dirt;           /* on the lens */

    FabSimulator *simulator;
    FabTracker *tracker;
    GString *log;
    guint64 frames;
} Rig;

/* 0.5 mm a pixel. */
Rig *rig_new(FabSimulatorSettings cloth);
void rig_free(Rig *rig);

void rig_plant(Rig *rig, FabFlawKind kind, int x, gint64 y, int width, int height);
/* Shows the frame whose first row is the roll's row `y`, or those from `from` up to `to`. */
void rig_show(Rig *rig, gint64 y);
void rig_scroll(Rig *rig, gint64 from, gint64 to, int step);
int rig_count(const Rig *rig, const char *text); /* how often the log has it */

/* Ends the roll, and reads it back in order. */
FabRoll *rig_finish(Rig *rig);
FabRoll *roll_from_text(const char *log, const FabReadSettings *settings, GError **error);

#define DEFECT(roll, i) (&g_array_index((roll)->defects, FabRollDefect, i))
#define GAP(roll, i) (&g_array_index((roll)->gaps, FabRollGap, i))
#define ASSESS(roll) fab_roll_assess(roll, FAB_MM_PER_METRE, FAB_DEFAULT_LIMIT)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)
