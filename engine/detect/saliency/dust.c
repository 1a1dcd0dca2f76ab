#include "dust.h"

#include "engine/base/numbers.h"
#include "engine/detect/features/features.h"
#include "threshold.h"

#define LEAST_SPECK 1.5F      /* median saliency */
#define DISCOUNTED_SCORE 0.5F /* what a speck with its headroom is lowered to */
#define HEADROOM 2.0F         /* a speck looks different on each piece of cloth */

FabMap fab_dust_view(const FabMap *map, int scale, FabBox cloth, int width, int height)
{
    FabMap view = {fab_divide_up(width, FAB_DUST_BLOCK), fab_divide_up(height, FAB_DUST_BLOCK)};

    view.values = g_new0(float, (gsize)view.width *view.height);
    for (int y = 0; y < cloth.height; y += scale) {
        const float *from = fab_map_row(map, y / scale);
        float *to = fab_map_row(&view, (cloth.y + y) / FAB_DUST_BLOCK);
        for (int x = 0; x < cloth.width; x += scale) {
            float *peak = to + (cloth.x + x) / FAB_DUST_BLOCK;
            *peak = MAX(*peak, from[x / scale]);
        }
    }
    return view;
}

/* 0 unless the block is salient in most of the views. */
static float speck_at(const FabMap *views, int count, gsize at, float *values)
{
    int salient = 0;
    for (int i = 0; i < count; i++) {
        values[i] = views[i].values[at];
        salient += values[i] > LEAST_SPECK;
    }
    return 2 * salient > count ? fab_quantile_in_place(values, count, 0.75F) : 0;
}

static void raise_around(const FabMap *map, int column, int row, float value)
{
    for (int y = MAX(row - 1, 0); y <= MIN(row + 1, map->height - 1); y++)
        for (int x = MAX(column - 1, 0); x <= MIN(column + 1, map->width - 1); x++)
            fab_map_row(map, y)[x] = MAX(fab_map_row(map, y)[x], value);
}

GArray *fab_dust_find(const FabMap *views, int count)
{
    const int width = views->width, area = width * views->height;
    g_autofree float *discounted = g_new0(float, area + count);
    GArray *specks = g_array_new(FALSE, FALSE, sizeof(FabSpeck));

    for (int at = 0; at < area; at++) {
        float saliency = speck_at(views, count, at, discounted + area);
        if (saliency > 0)
            raise_around(&(FabMap){width, views->height, discounted}, at % width, at / width,
                         HEADROOM * saliency);
    }
    for (int at = 0; at < area; at++)
        if (discounted[at] > 0) {
            FabSpeck speck = {at % width, at / width, discounted[at]};
            g_array_append_val(specks, speck);
        }
    return specks;
}

static int by_place(gconstpointer first, gconstpointer second)
{
    const FabSpeck *a = first, *b = second;
    return a->row != b->row ? (int)a->row - (int)b->row : (int)a->column - (int)b->column;
}

void fab_dust_join(GArray *specks, const GArray *more, float scale)
{
    guint kept = 0;

    for (guint i = 0; i < more->len; i++) {
        FabSpeck speck = g_array_index(more, FabSpeck, i);
        speck.saliency *= scale;
        g_array_append_val(specks, speck);
    }
    g_array_sort(specks, by_place);
    for (guint i = 0; i < specks->len; i++) {
        FabSpeck *all = &g_array_index(specks, FabSpeck, 0);
        if (kept > 0 && by_place(&all[kept - 1], &all[i]) == 0)
            all[kept - 1].saliency = MAX(all[kept - 1].saliency, all[i].saliency);
        else
            all[kept++] = all[i];
    }
    g_array_set_size(specks, kept);
}

void fab_dust_lower(const GArray *specks, const FabMap *view)
{
    for (guint i = 0; i < specks->len; i++) {
        const FabSpeck *speck = &g_array_index(specks, FabSpeck, i);
        fab_map_row(view, (int)speck->row)[speck->column] *=
            MIN(1, HEADROOM * LEAST_SPECK / speck->saliency);
    }
}

void fab_dust_discount(const GArray *specks, float threshold, const FabMap *map, FabBox cloth)
{
    const int side = FAB_DUST_BLOCK / FAB_BLOCK;

    for (guint i = 0; i < specks->len; i++) {
        const FabSpeck *speck = &g_array_index(specks, FabSpeck, i);
        int left = (int)speck->column * side - cloth.x / FAB_BLOCK;
        int top = (int)speck->row * side - cloth.y / FAB_BLOCK;
        float gain = MIN(1, DISCOUNTED_SCORE * threshold / speck->saliency);
        for (int y = MAX(top, 0); y < MIN(top + side, map->height); y++)
            for (int x = MAX(left, 0); x < MIN(left + side, map->width); x++)
                fab_map_row(map, y)[x] *= gain;
    }
}
