/* Measures how faint a mark a recipe finds, by darkening spots and lines in its own clean cloth. */
#include "batch.h"

#include "engine/base/numbers.h"
#include "engine/detect/regions.h"

#include <math.h>

#define HALVINGS 5 /* of the range of contrasts, on a logarithmic scale */
#define FAINTEST 0.03F
#define MARKS 16 /* at each contrast */
#define MOST_MISSED 3
#define SPACING 192 /* pixels between marks, so that they stay a small part of the cloth */

enum {
    SPOT,
    LINE,
    KINDS
};

/* Mark `number`, in one of `columns` x `rows` parts of the cloth. Lines lie each way in turn. */
static FabBox place_mark(FabBox cloth, int kind, int number, int part, int columns, int rows)
{
    const int width = cloth.width / columns, height = cloth.height / rows;
    FabBox box = {0, 0, FAB_PLANTED_SPOT, FAB_PLANTED_SPOT};

    if (kind == LINE)
        box = number % 2 ? (FabBox){0, 0, MIN(FAB_PLANTED_LENGTH, width), FAB_PLANTED_LINE}
                         : (FabBox){0, 0, FAB_PLANTED_LINE, MIN(FAB_PLANTED_LENGTH, height)};
    box.x = cloth.x + part % columns * width + (width - box.width) * (4 + number * 3 % 8) / 15;
    box.y = cloth.y + part / columns * height + (height - box.height) * (4 + number * 5 % 8) / 15;
    return box;
}

static gboolean is_found(const FabSaliency *saliency, FabBox mark)
{
    const FabBox box = fab_box_grow(mark, FAB_BLOCK, saliency->cloth);
    float scores[FAB_PLANTED_LENGTH + 2 * FAB_BLOCK];

    for (int y = box.y; y < box.y + box.height && box.width > 0; y++) {
        fab_saliency_read(saliency, box.x, y, box.width, scores);
        if (FAB_CPU_PICK(fab_map_rows)->highest(scores, box.width) > 1)
            return TRUE;
    }
    return FALSE;
}

typedef struct {
    FabBatch *batch;
    FabRecipe *recipe;
    const FabSpecimen *specimens[FAB_MOST_SPECIMENS];
    int count;
} Bed;

static gboolean count_missed(const Bed *bed, int kind, float contrast, int *missed, GError **error)
{
    *missed = 0;
    for (int planted = 0; planted < MARKS && *missed <= MOST_MISSED;) {
        const FabSpecimen *specimen = bed->specimens[planted * bed->count / MARKS];
        const int rows = CLAMP(specimen->cloth.height / SPACING, 1, 4);
        const int columns = CLAMP(specimen->cloth.width / SPACING, 1, MARKS / rows);
        const int count = MIN(columns * rows, MARKS - planted);
        FabBox boxes[MARKS] = {0};
        float gains[MARKS] = {0};
        g_auto(FabTrial) trial = {0};

        for (int i = 0; i < count; i++) {
            boxes[i] = place_mark(specimen->cloth, kind, planted++, i, columns, rows);
            gains[i] = 1 - contrast;
        }
        g_autoptr(FabCapture) marked = fab_capture_darkened(specimen->capture, boxes, gains, count);
        if (!fab_batch_try(bed->batch, bed->recipe, specimen, marked, &trial, error))
            return FALSE;
        for (int i = 0; i < count; i++)
            *missed += !trial.saliency || !is_found(trial.saliency, boxes[i]);
    }
    return TRUE;
}

gboolean fab_batch_plant(FabBatch *batch, FabRecipe *recipe, GError **error)
{
    Bed bed = {batch, recipe};

    for (int i = 0; i < batch->count; i++)
        if (!batch->specimens[i].left_out)
            bed.specimens[bed.count++] = &batch->specimens[i];
    for (int kind = 0; kind < KINDS && bed.count > 0; kind++) {
        float unseen = FAINTEST, seen = 2; /* black is 1, and is tried only if nothing less shows */
        for (int i = 0; i < HALVINGS + (seen > 1); i++) {
            const float contrast = i == HALVINGS ? 1 : sqrtf(unseen * MIN(seen, 1));
            int missed = 0;
            if (!count_missed(&bed, kind, contrast, &missed, error))
                return FALSE;
            *(missed <= MOST_MISSED ? &seen : &unseen) = contrast;
        }
        recipe->faintest[kind] = seen;
    }
    return TRUE;
}
