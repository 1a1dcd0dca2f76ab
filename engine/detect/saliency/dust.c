#include "dust.h"

#include "engine/base/numbers.h"
#include "engine/detect/features/features.h"
#include "threshold.h"

#define LEAST_SPECK 1.5F   /* median saliency */
#define EXCUSED_SCORE 0.5F /* what a speck with its headroom is lowered to */
#define HEADROOM 2.0F      /* a speck looks different on each piece of cloth */

FabMap fab_dust_view(const FabMap *map, FabBox cloth, int width, int height)
{
    FabMap view = {fab_divide_up(width, FAB_DUST_BLOCK), fab_divide_up(height, FAB_DUST_BLOCK)};

    view.values = g_new0(float, (gsize)view.width *view.height);
    for (int y = 0; y < cloth.height; y += FAB_BLOCK) {
        const float *from = fab_map_row(map, y / FAB_BLOCK);
        float *to = fab_map_row(&view, (cloth.y + y) / FAB_DUST_BLOCK);
        for (int x = 0; x < cloth.width; x += FAB_BLOCK) {
            float *peak = to + (cloth.x + x) / FAB_DUST_BLOCK;
            *peak = MAX(*peak, from[x / FAB_BLOCK]);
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
    g_autofree float *excused = g_new0(float, area + count);
    GArray *specks = g_array_new(FALSE, FALSE, sizeof(FabSpeck));

    for (int at = 0; at < area; at++) {
        float saliency = speck_at(views, count, at, excused + area);
        if (saliency > 0)
            raise_around(&(FabMap){width, views->height, excused}, at % width, at / width,
                         HEADROOM * saliency);
    }
    for (int at = 0; at < area; at++)
        if (excused[at] > 0) {
            FabSpeck speck = {at % width, at / width, excused[at]};
            g_array_append_val(specks, speck);
        }
    return specks;
}

FabTail fab_dust_tail_beside(const GArray *specks, const FabMap *view)
{
    g_autofree float *values = g_memdup2(view->values, sizeof(float) * view->width * view->height);
    const FabMap rest = {view->width, view->height, values};
    FabGauge gauge = {0};

    for (guint i = 0; i < specks->len; i++) {
        const FabSpeck *speck = &g_array_index(specks, FabSpeck, i);
        fab_map_row(&rest, (int)speck->row)[speck->column] *=
            MIN(1, HEADROOM * LEAST_SPECK / speck->saliency);
    }
    FabTail tail = fab_gauge_measure(&gauge, &rest);
    fab_gauge_clear(&gauge);
    return tail;
}

void fab_dust_excuse(const GArray *specks, float threshold, const FabMap *map, FabBox cloth)
{
    const int side = FAB_DUST_BLOCK / FAB_BLOCK;

    for (guint i = 0; i < specks->len; i++) {
        const FabSpeck *speck = &g_array_index(specks, FabSpeck, i);
        int left = (int)speck->column * side - cloth.x / FAB_BLOCK;
        int top = (int)speck->row * side - cloth.y / FAB_BLOCK;
        float gain = MIN(1, EXCUSED_SCORE * threshold / speck->saliency);
        for (int y = MAX(top, 0); y < MIN(top + side, map->height); y++)
            for (int x = MAX(left, 0); x < MIN(left + side, map->width); x++)
                fab_map_row(map, y)[x] *= gain;
    }
}
