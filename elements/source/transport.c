#include "transport.h"

#include <math.h>

#define SWING_FRAMES 97 /* of one swing in speed; a prime, so it keeps out of step with stops */
#define SLOWEST 0.05    /* share of the speed; a line-scan frame must end some time */

/* Whether a frame is among the `count` that follow each `every` others. */
static gboolean in_pause(guint64 number, int every, int count)
{
    return every > 0 && number % ((guint64)every + count) >= (guint64)every;
}

void fab_transport_advance(FabTransport *transport, const FabTransportSettings *settings,
                           int height)
{
    double swing = sin(2 * G_PI * (double)(transport->number % SWING_FRAMES) / SWING_FRAMES);
    double pace = MAX(1 + settings->speed_variation * swing, SLOWEST);

    transport->number++;
    if (settings->line_scan) {
        /* An encoder triggers each row, so speed and stops show only in the timestamps. */
        transport->top += height;
        transport->time += 1 / pace;
        if (settings->stop_every > 0 && transport->number % settings->stop_every == 0)
            transport->time += settings->stop_frames;
    } else {
        if (!in_pause(transport->number, settings->stop_every, settings->stop_frames))
            transport->top += settings->speed * pace;
        transport->time += 1;
    }
}

gboolean fab_transport_drops(const FabTransport *transport, const FabTransportSettings *settings)
{
    return in_pause(transport->number, settings->drop_every, settings->drop_frames);
}
