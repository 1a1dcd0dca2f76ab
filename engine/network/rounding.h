/* A convolution's weights in 8 bits.
 *
 * A position's inputs are taken four bytes at a time, in steps. Two of the four products go to one
 * sum of 16 bits, and two to another. After a group of steps each sum is multiplied by its own
 * gain, and added to one of 32 bits. The weights are small enough that no input can overflow any
 * sum. */
#pragma once

#include "layers.h"

#define FAB_GROUP_STEPS 12
#define FAB_ROUNDED_COLUMNS 16
#define FAB_ADDEND_BITS 3 /* an addend counts in eighths of its reader's byte */

/* For so many channels. */
typedef struct {
    alignas(64) gint32 biases[FAB_ROUNDED_COLUMNS];
    gint32 shifts[FAB_ROUNDED_COLUMNS];       /* to the right, from a sum to an addend's units */
    float scales[FAB_ROUNDED_COLUMNS];        /* or from a sum to a feature */
    gint8 (*weights)[FAB_ROUNDED_COLUMNS][4]; /* for each step */
    /* The same, but of each two steps the first has one sum's weights, and the second the other's.
     */
    gint8 (*regrouped)[FAB_ROUNDED_COLUMNS][4];
    gint16 (*gains)[FAB_ROUNDED_COLUMNS][2]; /* for each group */
} FabColumns;

/* Each row of the kernel is a run of steps. At a stride of 2, two rows make one run, in which their
 * bytes take turns. */
typedef struct FabRounded {
    int runs, steps_a_run;
    FabColumns columns[FAB_MAX_CHANNELS / FAB_ROUNDED_COLUMNS];
} FabRounded;

/* Fills in `rounded` from the parameters. FALSE if their values are too large for that. */
gboolean fab_model_round(FabModel *model);
