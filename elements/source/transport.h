/* The simulated machine: where the roll is at each frame that the camera takes. */
#pragma once

#include <glib.h>

typedef struct {
    gboolean line_scan;
    double speed;           /* rows a frame, for an area camera */
    double speed_variation; /* how far the speed swings, as a share of it */
    int stop_every, stop_frames;
    int drop_every, drop_frames;
} FabTransportSettings;

/* It starts as zeros. */
typedef struct {
    guint64 number; /* of the frame */
    double top;     /* the roll's row at the top of the frame */
    double time;    /* in frame periods at the set speed */
} FabTransport;

/* Moves on to the next frame, of `height` rows. */
void fab_transport_advance(FabTransport *transport, const FabTransportSettings *settings,
                           int height);

/* Whether the frame is lost on its way from the camera. */
gboolean fab_transport_drops(const FabTransport *transport, const FabTransportSettings *settings);
