/* Remembered cloth, and an index that finds the patches most like another. */
#pragma once

#include "histogram.h"
#include "keys.h"

#define FAB_MOST_SHEETS 64
/* Blocks of cloth that a memory should hold: four frames of 1080p. */
#define FAB_MEMORY_BLOCKS (1 << 19)
#define FAB_LEAF 128 /* keys */
#define FAB_LEAVES_SEARCHED 4

/* Keys that lie together. */
typedef struct {
    alignas(64) float keys[FAB_KEY_SIZE][FAB_LEAF];
    float squares[FAB_LEAF]; /* of their lengths; FAB_FAR for an empty slot */
    float sheet[FAB_LEAF], x[FAB_LEAF], y[FAB_LEAF], inset[FAB_LEAF];
} FabLeaf;

#define FAB_FAR 1e20F
#define FAB_MOST_KEYS (256 * FAB_LEAF)

/* It never changes once made. */
typedef struct {
    int sheet_count;
    const FabSheet *sheets[FAB_MOST_SHEETS];
    FabHistogram histogram;
    FabKeyBasis basis;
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
