/* Remembered cloth, and an index that finds the patches most like another. */
#pragma once

#include "histogram.h"
#include "keys.h"

#include <math.h>

#define FAB_MOST_SHEETS 64
/* Blocks of cloth that a memory should hold: four frames of 1080p. */
#define FAB_MEMORY_BLOCKS (1 << 19)
#define FAB_LEAF 128 /* keys */
#define FAB_LEAVES_SEARCHED 4

/* Keys that lie together. */
typedef struct {
    alignas(64)
        gint16 keys[FAB_KEY_SIZE / 2][FAB_LEAF][2]; /* in pairs, and in the memory's `key_step` */
    float squares[FAB_LEAF]; /* of their lengths; FAB_FAR for an empty slot */
    float sheet[FAB_LEAF], x[FAB_LEAF], y[FAB_LEAF], inset[FAB_LEAF];
} FabLeaf;

#define FAB_LONGEST_KEY 32000 /* steps, so that the product of two fits 32 bits */
#define FAB_FAR 1e20F
#define FAB_MOST_KEYS (256 * FAB_LEAF)

/* The finest step in which this key can be counted. */
static inline float fab_key_step(const float *key)
{
    float squares = 1e-12F;

#pragma omp simd reduction(+ : squares)
    for (int k = 0; k < FAB_KEY_SIZE; k++)
        squares += key[k] * key[k];
    return sqrtf(squares) / FAB_LONGEST_KEY;
}

/* It never changes once made. */
typedef struct {
    int sheet_count;
    const FabSheet *sheets[FAB_MOST_SHEETS];
    /* Each one's planes and then its fine map, in FAB_SHEET_STEP. Matches lie all over them, so
     * they are read as fast as they are small. */
    const gint16 *maps[FAB_MOST_SHEETS][FAB_PLANES + 1];
    FabScratch values;
    FabHistogram histogram;
    FabKeyBasis basis;
    float key_step;
    int leaf_count;
    FabLeaf *leaves;
    FabLeaf *centres; /* each leaf's mean key, with the leaf's number as its `sheet` */
} FabMemory;

/* The sheets are at least a patch wide and high, have at least `plane_count` planes, and must
 * outlast the memory. */
FabMemory *fab_memory_new(const FabSheet *const *sheets, int count, int plane_count, int most_keys,
                          FabWorkers *workers);
void fab_memory_free(FabMemory *memory);

/* Keeps the patches that touch these blocks out of any later memory, by a negative inset at their
 * centres. */
void fab_sheet_leave_out(FabSheet *sheet, FabBox blocks);

static inline gboolean fab_sheet_holds_a_patch(const FabSheet *sheet)
{
    return MIN(sheet->width, sheet->height) >= FAB_PATCH + 2;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabMemory, fab_memory_free)
