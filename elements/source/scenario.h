/* The properties of fabrictestsrc that say what cloth passes, and how. */
#pragma once

#include "engine/cloth/simulator.h"
#include "transport.h"

typedef struct {
    FabSimulatorSettings cloth;
    FabTransportSettings transport;
    gint64 length; /* rows; 0: endless */
} FabScenario;

#define FAB_SCENARIO_DEFAULTS                                                                      \
    ((FabScenario){.cloth = {.seed = 1, .flaw_spacing = 600},                                      \
                   .transport = {.speed = 16, .stop_frames = 30, .drop_frames = 1}})

/* `field` is where the element keeps its FabScenario. */
void fab_scenario_install(gpointer klass, guint field);
