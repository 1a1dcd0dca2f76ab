/* Grey frames for tests: procedural cloth, and marks painted on it. */
#pragma once

#include "engine/cloth/simulator.h"

typedef struct {
    FabImage image;
    int width, height;
    guint8 *pixels;
} Frame;

/* Its pixels are 0. */
Frame *frame_new(int width, int height);
Frame *frame_copy(const Frame *frame);
void frame_free(Frame *frame);

/* The settings of one of many kinds of cloth. The numbers go through the weaves in turn. */
FabSimulatorSettings cloth_number(int number, int width, int height);

/* Frames of different numbers show different pieces of the roll. */
Frame *frame_weave(const FabSimulatorSettings *cloth, int number);
/* With a flaw, whose y counts from the frame's top. */
Frame *frame_weave_flawed(const FabSimulatorSettings *cloth, int number, FabFlaw flaw);

static inline FabBox frame_box(const Frame *frame)
{
    return (FabBox){0, 0, frame->width, frame->height};
}

static inline FabBox flaw_box(FabFlaw flaw)
{
    return (FabBox){flaw.x, (int)flaw.y, flaw.width, flaw.height};
}

/* Mean level, and the standard deviation as a share of it. */
double frame_level(const Frame *frame, FabBox box);
double frame_contrast(const Frame *frame, FabBox box);

/* Each pixel in the box becomes gain * pixel + level, with noise of that deviation. */
void frame_paint(Frame *frame, FabBox box, double gain, double level, double noise);

/* A gain that is `gain` at the box's centre, and fades to 1 at the ellipse that fills it. */
void frame_stain(Frame *frame, FabBox box, double gain);

/* Mirrored left to right if `turn` has bit 0, top to bottom for bit 1, then transposed for bit 2.
 */
Frame *frame_turn(const Frame *frame, int turn);
FabBox box_turn(FabBox box, const Frame *frame, int turn);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_free)
