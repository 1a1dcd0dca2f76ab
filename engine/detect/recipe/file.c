/* A recipe's file. docs/formats.md describes it. */
#include "content.h"
#include "engine/base/error.h"
#include "engine/base/store.h"

#include <math.h>

/* The model's whole file; block size, frames learnt, frame width and height; numbers, in the order
 * of list_numbers(); each speck's column and row; each speck's saliency. */
#define FIRST "ayiiiiaauauau"
/* The region and the margins; each sheet's width, height, planes and values. */
#define SECOND "(iiii)(iiii)a(iiian)"

static const FabFormat formats[] = {{"recipe", 1, "(" FIRST ")"},
                                    {"recipe", 2, "(" FIRST SECOND ")"}};

enum {
    FIELD_MODEL,
    FIELD_BLOCK_SIZE,
    FIELD_FRAMES,
    FIELD_WIDTH,
    FIELD_HEIGHT,
    FIELD_NUMBERS,
    FIELD_PLACES,
    FIELD_SALIENCIES,
    FIELD_REGION,
    FIELD_MARGINS,
    FIELD_SHEETS
};

#define LATEST ((int)G_N_ELEMENTS(formats))
#define FIRST_LISTS (2 * FAB_LEVELS + 5)
#define LISTS (FIRST_LISTS + 8 + FAB_MEASURES)

typedef struct {
    float *values;
    gsize count;
} Numbers;

static Numbers numbers_of(FabEvidence *evidence)
{
    return (Numbers){(float *)evidence, sizeof *evidence / sizeof(float)};
}

static void list_numbers(FabRecipe *recipe, Numbers lists[LISTS])
{
    FabReference *reference = &recipe->reference;

    *lists++ = (Numbers){&reference->threshold, 1};
    *lists++ = (Numbers){&reference->shade.level, 1};
    *lists++ = (Numbers){&reference->shade.coverage, 1};
    *lists++ = (Numbers){reference->shade.tint, 2};
    *lists++ = (Numbers){reference->shade.texture, 2};
    for (int level = 0; level < FAB_LEVELS; level++) {
        gsize size = reference->spreads[level].size = FAB_LEVEL_FEATURES(level);
        *lists++ = (Numbers){reference->spreads[level].mean, size};
        *lists++ = (Numbers){reference->spreads[level].covariance, size * size};
    }
    *lists++ = (Numbers){reference->usual, FAB_DIFFERENCES};
    *lists++ = (Numbers){recipe->faintest, 2};
    *lists++ = (Numbers){(float *)&recipe->selvedges, sizeof recipe->selvedges / sizeof(float)};
    *lists++ = numbers_of(&reference->distances);
    *lists++ = numbers_of(&reference->levels);
    *lists++ = numbers_of(&reference->spans[0]);
    *lists++ = numbers_of(&reference->spans[1]);
    *lists++ = (Numbers){(float *)&reference->gauge, FAB_GAUGE_NUMBERS};
    for (int k = 0; k < FAB_MEASURES; k++)
        *lists++ = numbers_of(&reference->peaks[k]);
}

/* What one unit of a sheet's i-th stored value is worth. */
static float step_at(const FabSheet *sheet, gsize i)
{
    const float *value = sheet->planes->values + i;
    return value >= sheet->inset.values && value < sheet->fine.values ? 1 : FAB_SHEET_STEP;
}

static GVariant *pack_sheet(const FabSheet *sheet)
{
    const gsize count = fab_sheet_floats(sheet);
    g_autofree gint16 *values = g_new(gint16, count);

    for (gsize i = 0; i < count; i++)
        values[i] = (gint16)(sheet->planes->values[i] / step_at(sheet, i));
    return g_variant_new(
        "(iii@an)", sheet->width, sheet->height, sheet->plane_count,
        g_variant_new_fixed_array(G_VARIANT_TYPE_INT16, values, count, sizeof *values));
}

gboolean fab_recipe_save(const FabRecipe *recipe, const char *path, GError **error)
{
    const gsize count = recipe->specks->len;
    const FabBox region = recipe->region;
    const int *margins = recipe->margins.sides;
    GVariantBuilder numbers = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_ARRAY);
    GVariantBuilder sheets = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(iiian)"));
    g_autofree guint32 *places = g_new(guint32, 2 * count);
    g_autofree float *saliencies = g_new(float, count);
    FabRecipe copy = *recipe;
    Numbers lists[LISTS];

    list_numbers(&copy, lists);
    for (int i = 0; i < LISTS; i++)
        g_variant_builder_add_value(&numbers, fab_store_floats(lists[i].values, lists[i].count));
    for (gsize i = 0; i < count; i++) {
        const FabSpeck *speck = &g_array_index(recipe->specks, FabSpeck, i);
        places[2 * i] = speck->column;
        places[2 * i + 1] = speck->row;
        saliencies[i] = speck->saliency;
    }
    for (guint i = 0; i < recipe->sheets->len; i++)
        g_variant_builder_add_value(&sheets, pack_sheet(recipe->sheets->pdata[i]));
    g_autoptr(GBytes) bytes = fab_store_pack(
        &formats[LATEST - 1],
        g_variant_new(
            "(@ayiiiiaau@au@au" SECOND ")",
            g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, recipe->model->file, TRUE),
            recipe->block_size, copy.reference.frames, recipe->width, recipe->height, &numbers,
            g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, places, 2 * count, sizeof *places),
            fab_store_floats(saliencies, count), region.x, region.y, region.width, region.height,
            margins[0], margins[1], margins[2], margins[3], &sheets));
    return fab_store_write(path, bytes, error);
}

static gboolean read_numbers(GVariant *content, gsize count, FabRecipe *recipe)
{
    g_autoptr(GVariant) numbers = g_variant_get_child_value(content, FIELD_NUMBERS);
    const FabReference *reference = &recipe->reference;
    Numbers lists[LISTS];

    g_variant_get_child(content, FIELD_BLOCK_SIZE, "i", &recipe->block_size);
    g_variant_get_child(content, FIELD_FRAMES, "i", &recipe->reference.frames);
    g_variant_get_child(content, FIELD_WIDTH, "i", &recipe->width);
    g_variant_get_child(content, FIELD_HEIGHT, "i", &recipe->height);
    if (g_variant_n_children(numbers) != count)
        return FALSE;
    list_numbers(recipe, lists);
    for (gsize i = 0; i < count; i++) {
        g_autoptr(GVariant) list = g_variant_get_child_value(numbers, i);
        if (!fab_store_get_floats(list, lists[i].values, lists[i].count))
            return FALSE;
    }
    return fab_block_size_is_valid(recipe->block_size) && reference->frames > 0 &&
           reference->threshold >= 1 && reference->shade.level > 0 && reference->shade.coverage > 0;
}

static gboolean read_specks(GVariant *content, GArray *specks)
{
    g_autoptr(GVariant) places = g_variant_get_child_value(content, FIELD_PLACES);
    g_autoptr(GVariant) saliencies = g_variant_get_child_value(content, FIELD_SALIENCIES);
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

static gboolean read_view(GVariant *content, FabRecipe *recipe)
{
    FabBox *region = &recipe->region;
    int *sides = recipe->margins.sides;

    g_variant_get_child(content, FIELD_REGION, "(iiii)", &region->x, &region->y, &region->width,
                        &region->height);
    g_variant_get_child(content, FIELD_MARGINS, "(iiii)", sides, sides + 1, sides + 2, sides + 3);
    for (FabSide side = 0; side < FAB_SIDES; side++)
        if (sides[side] < 0 || sides[side] > FAB_MAX_SIDE)
            return FALSE;
    return TRUE;
}

static gboolean read_sheets(GVariant *content, GPtrArray *sheets)
{
    g_autoptr(GVariant) list = g_variant_get_child_value(content, FIELD_SHEETS);

    for (gsize number = 0; number < g_variant_n_children(list); number++) {
        g_autoptr(GVariant) array = NULL;
        FabSheet shape = {0};
        gsize count = 0;

        g_variant_get_child(list, number, "(iii@an)", &shape.width, &shape.height,
                            &shape.plane_count, &array);
        const gint16 *values = g_variant_get_fixed_array(array, &count, sizeof *values);
        if (number >= FAB_MOST_SHEETS || !fab_sheet_holds_a_patch(&shape) ||
            MAX(shape.width, shape.height) > FAB_MAX_SIDE / FAB_BLOCK ||
            (shape.plane_count != FAB_GREY_PLANES && shape.plane_count != FAB_PLANES) ||
            count != fab_sheet_floats(&shape))
            return FALSE;
        FabSheet *sheet = fab_sheet_new(shape.width, shape.height, shape.plane_count);
        for (gsize i = 0; i < count; i++)
            sheet->planes->values[i] = (float)values[i] * step_at(sheet, i);
        g_ptr_array_add(sheets, sheet);
    }
    return TRUE;
}

/* Format 1 is the first part of format 2. Such a recipe is one of plain cloth, whose margins and
 * differences are not known: they stay 0, and each frame shows its own. */
FabRecipe *fab_recipe_from_bytes(GBytes *bytes, GError **error)
{
    int version = 0;
    g_autoptr(GVariant) content = fab_store_unpack(formats, LATEST, bytes, &version, error);

    if (!content)
        return NULL;
    g_autoptr(GVariant) stored_model = g_variant_get_child_value(content, FIELD_MODEL);
    g_autoptr(GBytes) model_file =
        g_bytes_new(g_variant_get_data(stored_model), g_variant_get_size(stored_model));
    g_autoptr(FabModel) model = fab_model_from_bytes(model_file, error);
    if (!model)
        return NULL;

    g_autoptr(FabRecipe) recipe = fab_recipe_new(model, 0);
    if (!read_numbers(content, version == 1 ? FIRST_LISTS : LISTS, recipe) ||
        !read_specks(content, recipe->specks) ||
        (version > 1 && !(read_view(content, recipe) && read_sheets(content, recipe->sheets)))) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_CORRUPT, "the recipe holds impossible values");
        return NULL;
    }
    fab_recipe_index(recipe, NULL);
    recipe->digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    return g_steal_pointer(&recipe);
}

FabRecipe *fab_recipe_load(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = fab_store_read(path, error);
    FabRecipe *recipe = bytes ? fab_recipe_from_bytes(bytes, error) : NULL;
    if (bytes && !recipe)
        g_prefix_error(error, "%s: ", path);
    return recipe;
}
