/* Striped, checked and printed cloth for tests. */
#pragma once

#include "rig.h"

enum {
    DYED_WIDTH = 512,
    DYED_HEIGHT = 384,
    DYED_CLOTHS = 6, /* two of each design */
    DYED_LEARNT = 8
};

static inline FabSimulatorSettings dyed_cloth(int number)
{
    return (FabSimulatorSettings){
        300 + number,    DYED_WIDTH, DYED_HEIGHT,
        FAB_WEAVE_PLAIN, 3,          .design = FAB_DESIGN_STRIPES + number % 3};
}

typedef FabSimulatorSettings (*ClothFunc)(int number);

static inline void dyed_learn_all(ClothFunc cloth_of, int count, FabRecipe **recipes)
{
    g_autoptr(Rig) rig = rig_new(NULL);

    for (int i = 0; i < count; i++) {
        const FabSimulatorSettings cloth = cloth_of(i);
        recipes[i] = rig_learn_cloth(rig, &cloth, DYED_LEARNT);
    }
}

/* Of cloth that was not learnt from. */
static inline Frame *dyed_fresh_frame(FabSimulatorSettings cloth, int number)
{
    return frame_weave(&cloth, DYED_LEARNT + number);
}

/* A patch that is light where the cloth is dark, and dark where it is light. */
static inline void dyed_mark(Frame *frame, FabBox box)
{
    const double level = frame_level(frame, frame_box(frame));
    frame_paint(frame, box, 0, level * (frame_level(frame, box) < 0.75 * level ? 1.6 : 0.25), 1);
}
