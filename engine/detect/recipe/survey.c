/* What a batch shows before any frame is judged: where the cloth is, whether it is all one article,
 * and whether it has a pattern to remember. */
#include "batch.h"

#include "engine/base/numbers.h"
#include "engine/detect/expected/pattern.h"

#include <math.h>

#define OTHER_PATTERN 1.2F
#define LIKE_SHADES 0.9F
#define OTHER_TINT 0.12F
/* The most blocks that one sheet may have, and how many sheets are kept however large. */
#define LARGEST_SHEET FAB_MEMORY_BLOCKS
#define FEWEST_SHEETS 3

typedef struct {
    FabBatch *batch;
    const FabRecipe *recipe;
    FabExpectation expectation;
    FabWeb cloth;
    FabScratch scratch;
} Look;

static gboolean find_cloth(Look *look, const FabSpecimen *specimen, FabMargins allowed)
{
    return fab_find_cloth(specimen->capture, specimen->settings.find_cloth ? &allowed : NULL,
                          &look->cloth, &look->scratch,
                          look->batch->scorer.workers) == FAB_VERDICT_INSPECTED;
}

static gboolean look_at(Look *look, const FabSpecimen *specimen)
{
    FabWorkers *workers = look->batch->scorer.workers;

    if (!find_cloth(look, specimen, fab_recipe_allows(look->recipe, specimen->capture->region)))
        return FALSE;
    fab_expectation_begin(&look->expectation, specimen->capture, &look->cloth, workers);
    fab_expect_plain(&look->expectation, NULL, workers);
    return TRUE;
}

static void learn_view(const FabBatch *batch, FabRecipe *recipe)
{
    const FabCapture *first = batch->specimens->capture;

    if (recipe->reference.frames == 0) {
        recipe->width = first->luma.width;
        recipe->height = first->luma.height;
        recipe->region = first->region;
    }
    for (int i = 0; i < batch->count; i++) {
        const FabCapture *capture = batch->specimens[i].capture;
        if (capture->luma.width != recipe->width || capture->luma.height != recipe->height)
            recipe->width = recipe->height = 0;
        if (capture->region.x != recipe->region.x || capture->region.width != recipe->region.width)
            recipe->region = (FabBox){0};
    }
}

/* A side has an edge if most frames show one. In fewer, it was a seam or a fold. */
static void learn_margins(Look *look, FabMargins *margins)
{
    const FabBatch *batch = look->batch;
    FabMargins widest = *margins;
    int edges[FAB_SIDES] = {0};

    for (const FabSpecimen *one = batch->specimens; one < batch->specimens + batch->count; one++) {
        const gboolean found = find_cloth(look, one, FAB_ANY_MARGINS);
        for (FabSide side = 0; side < FAB_SIDES && found; side++) {
            widest.sides[side] = MAX(widest.sides[side], look->cloth.margins.sides[side]);
            edges[side] += look->cloth.margins.sides[side] > 0;
        }
    }
    for (FabSide side = 0; side < FAB_SIDES; side++)
        if (2 * edges[side] > batch->count)
            margins->sides[side] = widest.sides[side];
}

/* Returns whether most are patterned. */
static gboolean describe_all(Look *look)
{
    int votes = 0;

    for (int i = 0; i < look->batch->count; i++) {
        FabSpecimen *specimen = &look->batch->specimens[i];
        specimen->left_out = !look_at(look, specimen);
        if (specimen->left_out)
            continue;
        specimen->cloth = look->cloth.cells.box;
        fab_histogram_add(&specimen->histogram, &look->expectation.seen);
        specimen->shade = look->expectation.whole;
        votes += fab_pattern_of(&look->expectation.seen) != FAB_PATTERN_NONE ? 1 : -1;
    }
    return votes > 0;
}

static gboolean are_alike(FabShade a, FabShade b, gboolean patterned)
{
    /* A pattern's shade and tint depend on which part of it is in view. */
    if (patterned)
        return fab_shade_strangeness(a, b) < OTHER_PATTERN;
    return fab_shade_strangeness(a, b) < 1 &&
           hypotf(a.tint[0] - b.tint[0], a.tint[1] - b.tint[1]) < OTHER_TINT;
}

/* The frame that most others are like. */
static const FabSpecimen *commonest_of(const FabBatch *batch)
{
    const FabSpecimen *commonest = batch->specimens;
    float least = G_MAXFLOAT;

    for (const FabSpecimen *a = batch->specimens; a < batch->specimens + batch->count; a++) {
        float sum = 0;
        for (const FabSpecimen *b = batch->specimens; b < batch->specimens + batch->count; b++)
            sum +=
                fab_shade_strangeness(a->shade, b->shade) +
                hypotf(a->shade.tint[0] - b->shade.tint[0], a->shade.tint[1] - b->shade.tint[1]) /
                    OTHER_TINT +
                (1 - fab_histogram_similarity(&a->histogram, &b->histogram)) / (1 - LIKE_SHADES);
        if (!a->left_out && sum < least) {
            least = sum;
            commonest = a;
        }
    }
    return commonest;
}

/* Old sheets make room for new ones, but keep their share by the cloth that each stands for. */
static int make_room(FabRecipe *recipe, int room, int wanted, float news)
{
    const float share = news / (news + fab_recipe_evidence(recipe));
    const int spare = room - (int)recipe->sheets->len;
    const int taken = MIN(wanted, MAX(spare, MAX((int)(share * (float)room), 1)));

    while ((int)recipe->sheets->len > MAX(room - taken, 0))
        g_ptr_array_remove_index(recipe->sheets, recipe->reference.frames % recipe->sheets->len);
    return taken;
}

static void keep_sheet(Look *look, FabRecipe *recipe, FabSpecimen *specimen)
{
    FabExpectation *expectation = &look->expectation;
    const FabSheet *seen = &expectation->seen;
    FabHistogram known = {0};

    if (!look_at(look, specimen) || !fab_sheet_holds_a_patch(seen))
        return;
    for (guint i = 0; i < recipe->sheets->len; i++)
        fab_histogram_add(&known, recipe->sheets->pdata[i]);
    specimen->sheet = (int)recipe->sheets->len;
    g_ptr_array_add(
        recipe->sheets,
        fab_sheet_keep(seen, specimen->sheet ? fab_histogram_align_sheet(&known, seen, NAN) : 0,
                       LARGEST_SHEET));
}

/* Evenly along the cloth. */
static void keep_sheets(Look *look, FabRecipe *recipe)
{
    FabBatch *batch = look->batch;
    FabSpecimen *usable[FAB_MOST_SPECIMENS];
    gsize blocks = 1;
    float news = 0;
    int count = 0;

    for (FabSpecimen *one = batch->specimens; one < batch->specimens + batch->count; one++)
        if (!one->left_out) {
            blocks =
                MAX(blocks, (gsize)one->cloth.width * one->cloth.height / (FAB_BLOCK * FAB_BLOCK));
            news += one->news;
            usable[count++] = one;
        }
    if (count == 0)
        return;
    for (guint i = 0; i < recipe->sheets->len; i++)
        blocks = MAX(blocks, fab_map_area(&((FabSheet *)recipe->sheets->pdata[i])->inset));
    const int room = (int)CLAMP(FAB_MEMORY_BLOCKS / blocks, FEWEST_SHEETS, FAB_MOST_SHEETS);
    const int taken = make_room(recipe, room, count, news + 1e-3F);
    for (int i = 0; i < taken; i++)
        keep_sheet(look, recipe, usable[(2 * i + 1) * count / (2 * taken)]);
}

void fab_batch_survey(FabBatch *batch, FabRecipe *recipe)
{
    const gboolean known = recipe->reference.frames > 0;
    Look look = {batch, recipe};

    learn_view(batch, recipe);
    learn_margins(&look, &recipe->margins);
    const gboolean looks_patterned = describe_all(&look);
    const gboolean patterned = known ? recipe->sheets->len > 0 : looks_patterned;
    const FabSpecimen commonest = *commonest_of(batch);
    const FabShade usual = known ? recipe->reference.shade : commonest.shade;
    for (FabSpecimen *one = batch->specimens; one < batch->specimens + batch->count; one++)
        one->left_out |=
            !are_alike(one->shade, usual, patterned) ||
            fab_histogram_similarity(&one->histogram, &commonest.histogram) < LIKE_SHADES;
    if (patterned || !known) /* even a faint or sparse pattern shows when they are tried */
        keep_sheets(&look, recipe);
    if (recipe->sheets->len == 1) /* its own frame would have nothing to match */
        g_ptr_array_set_size(recipe->sheets, 0);
    fab_expectation_clear(&look.expectation);
    fab_scratch_clear(&look.scratch);
}
