#include "content.h"
#include "engine/base/error.h"
#include "engine/base/store.h"

/* The model's whole file; block size, frames learnt, frame width and height; the standard's
 * numbers, in the order of list_numbers(); each speck's column and row; each speck's saliency. */
static const FabFormat format = {"recipe", 1, "(ayiiiiaauauau)"};

#define NUMBER_LISTS (2 * FAB_LEVELS + 5)

typedef struct {
    float *values;
    gsize count;
} Numbers;

static void list_numbers(FabStandard *standard, Numbers lists[NUMBER_LISTS])
{
    *lists++ = (Numbers){&standard->threshold, 1};
    *lists++ = (Numbers){&standard->shade.level, 1};
    *lists++ = (Numbers){&standard->shade.coverage, 1};
    *lists++ = (Numbers){standard->shade.tint, 2};
    *lists++ = (Numbers){standard->shade.texture, 2};
    for (int level = 0; level < FAB_LEVELS; level++) {
        gsize size = standard->spreads[level].size = FAB_LEVEL_FEATURES(level);
        *lists++ = (Numbers){standard->spreads[level].mean, size};
        *lists++ = (Numbers){standard->spreads[level].covariance, size * size};
    }
}

static void clear(gpointer data)
{
    FabRecipe *recipe = data;
    g_clear_pointer(&recipe->model, fab_model_unref);
    g_clear_pointer(&recipe->specks, g_array_unref);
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

gboolean fab_features_check_origin(const FabFeatures *features, const FabModel *model,
                                   int block_size, GError **error)
{
    if (g_str_equal(features->model->id, model->id) && features->block_size == block_size)
        return TRUE;
    g_set_error(error, FAB_ERROR, FAB_ERROR_MISMATCH,
                "the recipe is for model %s at block size %d, but the features come from model %s "
                "at block size %d",
                model->id, block_size, features->model->id, features->block_size);
    return FALSE;
}

gboolean fab_recipe_save(const FabRecipe *recipe, const char *path, GError **error)
{
    const gsize count = recipe->specks->len;
    GVariantBuilder numbers = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_ARRAY);
    g_autofree guint32 *places = g_new(guint32, 2 * count);
    g_autofree float *saliencies = g_new(float, count);
    FabStandard standard = recipe->standard;
    Numbers lists[NUMBER_LISTS];

    list_numbers(&standard, lists);
    for (int i = 0; i < NUMBER_LISTS; i++)
        g_variant_builder_add_value(&numbers, fab_store_floats(lists[i].values, lists[i].count));
    for (gsize i = 0; i < count; i++) {
        const FabSpeck *speck = &g_array_index(recipe->specks, FabSpeck, i);
        places[2 * i] = speck->column;
        places[2 * i + 1] = speck->row;
        saliencies[i] = speck->saliency;
    }
    g_autoptr(GBytes) bytes = fab_store_pack(
        &format,
        g_variant_new(
            "(@ayiiiiaau@au@au)",
            g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, recipe->model->file, TRUE),
            recipe->block_size, standard.frames, recipe->width, recipe->height, &numbers,
            g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, places, 2 * count, sizeof *places),
            fab_store_floats(saliencies, count)));
    return fab_store_write(path, bytes, error);
}

static gboolean read_standard(GVariant *numbers, FabStandard *standard)
{
    Numbers lists[NUMBER_LISTS];

    if (g_variant_n_children(numbers) != NUMBER_LISTS)
        return FALSE;
    list_numbers(standard, lists);
    for (int i = 0; i < NUMBER_LISTS; i++) {
        g_autoptr(GVariant) list = g_variant_get_child_value(numbers, i);
        if (!fab_store_get_floats(list, lists[i].values, lists[i].count))
            return FALSE;
    }
    return standard->frames > 0 && standard->threshold >= 1 && standard->shade.level > 0 &&
           standard->shade.coverage > 0;
}

static gboolean read_specks(GVariant *places, GVariant *saliencies, GArray *specks)
{
    gsize count = 0;
    const guint32 *place = g_variant_get_fixed_array(places, &count, sizeof *place);
    g_autofree float *saliency = g_new(float, count / 2);

    if (!fab_store_get_floats(saliencies, saliency, count / 2))
        return FALSE;
    for (gsize i = 0; i < count / 2; i++) {
        FabSpeck speck = {place[2 * i], place[2 * i + 1], saliency[i]};
        if (MAX(speck.column, speck.row) >= FAB_MAX_SIDE / FAB_DUST_BLOCK || speck.saliency <= 0)
            return FALSE;
        g_array_append_val(specks, speck);
    }
    return TRUE;
}

FabRecipe *fab_recipe_from_bytes(GBytes *bytes, GError **error)
{
    g_autoptr(GVariant) content = fab_store_unpack(&format, bytes, error);
    g_autoptr(GVariant) model = NULL;
    g_autoptr(GVariant) numbers = NULL;
    g_autoptr(GVariant) places = NULL;
    g_autoptr(GVariant) saliencies = NULL;

    if (!content)
        return NULL;
    g_autoptr(FabRecipe) recipe = g_atomic_rc_box_new0(FabRecipe);
    g_variant_get(content, "(@ayiiii@aau@au@au)", &model, &recipe->block_size,
                  &recipe->standard.frames, &recipe->width, &recipe->height, &numbers, &places,
                  &saliencies);
    g_autoptr(GBytes) model_file = g_variant_get_data_as_bytes(model);
    recipe->model = fab_model_from_bytes(model_file, error);
    recipe->specks = g_array_new(FALSE, FALSE, sizeof(FabSpeck));
    if (!recipe->model)
        return NULL;
    if (fab_block_size_is_valid(recipe->block_size) && read_standard(numbers, &recipe->standard) &&
        read_specks(places, saliencies, recipe->specks))
        return g_steal_pointer(&recipe);
    g_set_error(error, FAB_ERROR, FAB_ERROR_CORRUPT, "the recipe holds impossible values");
    return NULL;
}

FabRecipe *fab_recipe_load(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = fab_store_read(path, error);
    FabRecipe *recipe = bytes ? fab_recipe_from_bytes(bytes, error) : NULL;
    if (bytes && !recipe)
        g_prefix_error(error, "%s: ", path);
    return recipe;
}
