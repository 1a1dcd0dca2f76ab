#include "engine/base/numbers.h"
#include "sheet.h"

#define SPAN 1024             /* pixels */
#define DARKEST (1 / 64.0F)   /* of the level; the sensor's noise hides the rest */
#define LEAST_CONTRAST 0.012F /* so that this noise does not set the texture of smooth cloth */
#define TINT_FLOOR 0.1F       /* of the level, since a dark tint is mostly noise */

/* Of each 2 x 2 pixels of a span, as shares of the level. */
typedef struct {
    float means[SPAN / 2], squares[SPAN / 2];
} Quads;

/* The last pixels stand in for those past the box. */
static void sum_quads(const FabView *view, int x, int y, Quads *restrict quads)
{
    const FabBox box = view->cloth->cells.box;
    const gssize count = MIN(SPAN, box.width - x) / 2;
    const float scale = 1 / view->cloth->typical.level;
    const guint16 *above = fab_capture_at(view->capture, box.x + x, box.y + MIN(y, box.height - 1));
    const guint16 *below =
        fab_capture_at(view->capture, box.x + x, box.y + MIN(y + 1, box.height - 1));

    for (gssize i = 0; i < count; i++) {
        guint32 upper = 0, lower = 0; /* whole pairs, which need no shuffles */
        memcpy(&upper, above + 2 * i, sizeof upper);
        memcpy(&lower, below + 2 * i, sizeof lower);
        const float a = (int)(upper & 0xffff), b = (int)(upper >> 16), c = (int)(lower & 0xffff),
                    d = (int)(lower >> 16);
        quads->means[i] = scale / 4 * (a + b + c + d);
        quads->squares[i] = scale * scale / 4 * (a * a + b * b + c * c + d * d);
    }
    for (gssize i = count; i < MIN(count + 2, SPAN / 2); i++) {
        quads->means[i] = count ? quads->means[count - 1] : scale * (float)*above;
        quads->squares[i] = count ? quads->squares[count - 1] : fab_square(quads->means[i]);
    }
}

static void make_tints(const FabView *view, const FabSheet *sheet, FabBox blocks,
                       const float *means)
{
    const FabBox box = view->cloth->cells.box, region = view->capture->region;
    const float level = view->cloth->typical.level;

    for (int k = FAB_GREY_PLANES; k < sheet->plane_count; k++) {
        const float *chroma = fab_map_row(&view->capture->chroma[k - FAB_GREY_PLANES],
                                          (box.y - region.y) / FAB_BLOCK + blocks.y) +
                              (box.x - region.x) / FAB_BLOCK + blocks.x;
        float *tint = fab_map_row(&sheet->planes[k], blocks.y) + blocks.x;
#pragma omp simd
        for (int i = 0; i < blocks.width; i++)
            tint[i] = fab_clamp(chroma[i] / (level * (means[i] + TINT_FLOOR)), -4, 4);
    }
}

static void make(const FabView *view, const FabSheet *sheet, int y)
{
    float *shade = fab_map_row(&sheet->planes[FAB_PLANE_SHADE], y);
    float *texture = fab_map_row(&sheet->planes[FAB_PLANE_TEXTURE], y);
    float means[SPAN / FAB_BLOCK], bowl[SPAN / 2];
    Quads quads[2] = {0};

    fab_bowl_row(&view->bowl, FAB_BLOCK, y, sheet->width, shade);
    for (int first = 0; first < sheet->width; first += SPAN / FAB_BLOCK) {
        const int count = MIN(SPAN / FAB_BLOCK, sheet->width - first);
        for (gssize i = 0; i < count; i++)
            bowl[2 * i] = bowl[2 * i + 1] = shade[first + i];
        for (int half = 0; half < 2; half++) {
            float *fine = fab_map_row(&sheet->fine, 2 * y + half) + 2 * first;
            sum_quads(view, first * FAB_BLOCK, y * FAB_BLOCK + 2 * half, &quads[half]);
#pragma omp simd
            for (int i = 0; i < 2 * count; i++)
                fine[i] = fab_log(MAX(quads[half].means[i], DARKEST)) - bowl[i];
        }
        for (int i = 0; i < 2 * count; i++) {
            quads->means[i] += quads[1].means[i];
            quads->squares[i] += quads[1].squares[i];
        }
#pragma omp simd
        for (gssize i = 0; i < count; i++) {
            const float mean = (quads->means[2 * i] + quads->means[2 * i + 1]) / 4;
            const float variance =
                (quads->squares[2 * i] + quads->squares[2 * i + 1]) / 4 - mean * mean;
            means[i] = MAX(mean, DARKEST);
            shade[first + i] = fab_log(means[i]) - shade[first + i];
            texture[first + i] =
                fab_log(MAX(variance, 0) / fab_square(means[i]) + fab_square(LEAST_CONTRAST)) / 2;
        }
        make_tints(view, sheet, (FabBox){first, y, count, 1}, means);
    }
}

const FabSheetRows FAB_CPU_NAME(fab_sheet_rows) = {make};
