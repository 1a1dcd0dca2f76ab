#include "engine/base/error.h"
#include "recipe/content.h"

/* By how much further the web may wander than it did while it was learnt: a share of the view, and
 * at least so many pixels. */
#define WANDER 0.04F
#define LEAST_WANDER 24
#define ENOUGH_FRAMES 10

FabRecipe *fab_recipe_new(FabModel *model, int block_size)
{
    FabRecipe *recipe = g_atomic_rc_box_new0(FabRecipe);

    recipe->model = fab_model_ref(model);
    recipe->block_size = block_size;
    recipe->specks = g_array_new(FALSE, FALSE, sizeof(FabSpeck));
    recipe->sheets = g_ptr_array_new_with_free_func((GDestroyNotify)fab_sheet_unref);
    return recipe;
}

static void clear(gpointer data)
{
    FabRecipe *recipe = data;

    fab_model_unref(recipe->model);
    g_free(recipe->digest);
    g_array_unref(recipe->specks);
    fab_memory_free(recipe->memories[FALSE]);
    fab_memory_free(recipe->memories[TRUE]);
    g_ptr_array_unref(recipe->sheets);
}

FabRecipe *fab_recipe_ref(FabRecipe *recipe)
{
    return g_atomic_rc_box_acquire(recipe);
}

void fab_recipe_unref(FabRecipe *recipe)
{
    g_atomic_rc_box_release_full(recipe, clear);
}

FabModel *fab_recipe_model(const FabRecipe *recipe)
{
    return recipe->model;
}

int fab_recipe_block_size(const FabRecipe *recipe)
{
    return recipe->block_size;
}

const char *fab_recipe_digest(const FabRecipe *recipe)
{
    return recipe->digest;
}

FabRecipeFacts fab_recipe_facts(const FabRecipe *recipe)
{
    FabRecipeFacts facts = {
        .frames = recipe->reference.frames,
        .distinct_frames = fab_recipe_evidence(recipe),
        .wants_more = fab_recipe_evidence(recipe) < ENOUGH_FRAMES - 0.5F,
        .width = recipe->width,
        .height = recipe->height,
        .patterned = recipe->sheets->len > 0,
        .colour = recipe->reference.usual[FAB_DIFFERENCE_COLOUR] > 0,
        .knows_margins = recipe->region.width > 0,
        .dusty_pixels = (int)recipe->specks->len * FAB_DUST_BLOCK * FAB_DUST_BLOCK,
        .threshold = recipe->reference.threshold,
        .faintest_spot = recipe->faintest[0],
        .faintest_line = recipe->faintest[1],
    };
    memcpy(facts.margins, recipe->margins.sides, sizeof facts.margins);
    return facts;
}

void fab_recipe_index(FabRecipe *recipe, FabWorkers *workers)
{
    const FabSheet *const *sheets = (const FabSheet *const *)recipe->sheets->pdata;
    const int count = (int)recipe->sheets->len;
    int planes = count ? FAB_PLANES : 0;

    for (int i = 0; i < count; i++)
        planes = MIN(planes, sheets[i]->plane_count);
    for (int colour = FALSE; colour <= TRUE; colour++) {
        const int wanted = colour ? FAB_PLANES : FAB_GREY_PLANES;
        g_clear_pointer(&recipe->memories[colour], fab_memory_free);
        if (planes >= wanted)
            recipe->memories[colour] =
                fab_memory_new(sheets, count, wanted, FAB_MOST_KEYS, workers);
    }
}

const FabMemory *fab_recipe_memory(const FabRecipe *recipe, const FabSheet *seen)
{
    if (!fab_sheet_holds_a_patch(seen))
        return NULL;
    return recipe->memories[seen->plane_count == FAB_PLANES && recipe->memories[TRUE]];
}

FabMargins fab_recipe_allows(const FabRecipe *recipe, FabBox region)
{
    if (!recipe || !fab_recipe_knows_view(recipe, region))
        return FAB_ANY_MARGINS;

    FabMargins allowed = recipe->margins;
    for (FabSide side = 0; side < FAB_SIDES; side++) {
        const float view = (float)(side <= FAB_SIDE_RIGHT ? region.width : region.height);
        if (allowed.sides[side] > 0)
            allowed.sides[side] += MAX((int)(WANDER * view), LEAST_WANDER);
    }
    return allowed;
}

gboolean fab_features_check_origin(const FabFeatures *features, const FabModel *model,
                                   int block_size, GError **error)
{
    const FabExtractorSettings *own = &features->settings;

    if (g_str_equal(own->model->id, model->id) && own->block_size == block_size)
        return TRUE;
    g_set_error(error, FAB_ERROR, FAB_ERROR_MISMATCH,
                "the recipe is for model %s at block size %d, but the features come from model %s "
                "at block size %d",
                model->id, block_size, own->model->id, own->block_size);
    return FALSE;
}
