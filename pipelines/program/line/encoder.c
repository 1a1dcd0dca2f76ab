#include "encoder.h"

#include <math.h>

#define LONGEST_INTERVAL (G_TIME_SPAN_SECOND / 2) /* over which a speed means anything */

void fab_encoder_write(FabEncoder *encoder, guint32 count)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&encoder->lock);
    const gint64 now = g_get_monotonic_time();
    const gint32 step = encoder->time ? (gint32)(count - encoder->count) : 0;

    encoder->interval = MAX(now - encoder->time, 1);
    encoder->speed = encoder->interval <= LONGEST_INTERVAL ? step / (double)encoder->interval : 0;
    encoder->total += step;
    encoder->count = count;
    encoder->time = now;
}

double fab_encoder_read(FabEncoder *encoder)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&encoder->lock);
    const gint64 since = g_get_monotonic_time() - encoder->time;

    return encoder->time ? encoder->total + encoder->speed * (double)MIN(since, encoder->interval)
                         : NAN;
}
