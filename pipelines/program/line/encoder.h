/* The cloth's place, from the counts that a PLC writes now and then. */
#pragma once

#include <glib.h>

/* It starts as zeros. Any thread may call. */
typedef struct {
    GMutex lock;
    guint32 count;
    double total, speed;   /* counts; and counts a microsecond */
    gint64 time, interval; /* of the last count, or 0; and since the one before */
} FabEncoder;

/* The count may wrap round. */
void fab_encoder_write(FabEncoder *encoder, guint32 count);

/* Counts since the first, carried on to now at the last speed; NAN before the first. */
double fab_encoder_read(FabEncoder *encoder);
