/* A patch's key: a few numbers that are near another patch's if the two look alike. */
#pragma once

#include "sheet.h"

/* Blocks. A patch is much larger than most defects, so what surrounds one decides its match. */
#define FAB_PATCH 16
#define FAB_PATCH_AREA (FAB_PATCH * FAB_PATCH)
#define FAB_KEY_SIZE 32

/* A patch's corner, in blocks. */
typedef struct {
    int sheet, x, y;
} FabCorner;

/* The directions in which patches of some cloth differ most. */
typedef struct {
    int plane_count;
    float directions[FAB_PLANES * FAB_PATCH_AREA][FAB_KEY_SIZE];
} FabKeyBasis;

void fab_key_basis_fit(FabKeyBasis *basis, int plane_count, const FabSheet *const *sheets,
                       const FabCorner *places, int count);

/* `shade` is taken off the sheets first. */
void fab_keys_make(const FabKeyBasis *basis, const FabSheet *const *sheets, const FabCorner *places,
                   int count, float shade, float (*keys)[FAB_KEY_SIZE]);

/* Of a patch's centre. */
static inline float fab_inset_at(const FabSheet *sheet, int x, int y)
{
    return fab_map_row(&sheet->inset, y + FAB_PATCH / 2)[x + FAB_PATCH / 2];
}

/* What each plane counts for when patches are compared. */
static inline float fab_plane_weight(int plane)
{
    return plane == FAB_PLANE_SHADE ? 1 : plane == FAB_PLANE_TEXTURE ? 0.12F : 1.5F;
}
