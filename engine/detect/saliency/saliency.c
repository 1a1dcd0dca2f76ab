#include "saliency.h"

#include "engine/base/numbers.h"

static void clear(gpointer data)
{
    fab_loan_return(&((FabSaliency *)data)->loan);
}

FabSaliency *fab_saliency_ref(FabSaliency *saliency)
{
    return g_atomic_rc_box_acquire(saliency);
}

void fab_saliency_unref(FabSaliency *saliency)
{
    g_atomic_rc_box_release_full(saliency, clear);
}

FabSaliency *fab_saliency_new(const FabFeatures *features, FabPool *pool)
{
    FabSaliency *saliency = g_atomic_rc_box_new0(FabSaliency);
    const FabTensor *fine = &features->levels[FAB_FINE];

    *saliency = (FabSaliency){features->width, features->height, features->verdict};
    if (features->verdict == FAB_VERDICT_INSPECTED) {
        saliency->cloth = features->cloth.cells.box;
        saliency->loan = fab_pool_borrow(pool);
        saliency->map = (FabMap){
            fine->width, fine->height,
            fab_scratch_floats(&saliency->loan.scratch, (gsize)fine->width * fine->height)};
    }
    return saliency;
}

/* Bilinear between the blocks' centres. */
void fab_saliency_read(const FabSaliency *saliency, int x, int y, int count, float *scores)
{
    const FabBox cloth = saliency->cloth;

    memset(scores, 0, sizeof(float) * count);
    if (y < cloth.y || y >= cloth.y + cloth.height)
        return;
    const int first = MAX(x, cloth.x) - cloth.x, end = MIN(x + count - cloth.x, cloth.width);
    const int last_column = (cloth.width - 1) / FAB_BLOCK,
              last_row = (cloth.height - 1) / FAB_BLOCK;
    const int place = y - cloth.y + FAB_BLOCK / 2, row = place / FAB_BLOCK;
    const float *above = fab_map_row(&saliency->map, MAX(row - 1, 0));
    const float *below = fab_map_row(&saliency->map, MIN(row, last_row));
    const float down = (place % FAB_BLOCK + 0.5F) / FAB_BLOCK;

    for (int at = first; at < end;) {
        int column = (at + FAB_BLOCK / 2) / FAB_BLOCK, start = column * FAB_BLOCK - FAB_BLOCK / 2;
        int before = MAX(column - 1, 0), after = MIN(column, last_column);
        float left = saliency->scale * fab_mix(above[before], below[before], down);
        float right = saliency->scale * fab_mix(above[after], below[after], down);
        float block[FAB_BLOCK];
        for (int i = 0; i < FAB_BLOCK; i++)
            block[i] = fab_mix(left, right, (i + 0.5F) / FAB_BLOCK);
        const int taken = MIN(start + FAB_BLOCK, end) - at;
        if (taken == FAB_BLOCK) /* one vector store */
            memcpy(scores + at + cloth.x - x, block, sizeof block);
        else
            memcpy(scores + at + cloth.x - x, block + (at - start), sizeof(float) * taken);
        at += taken;
    }
}
