#include "example.h"

#include "engine/base/error.h"
#include "engine/base/numbers.h"
#include "engine/cloth/scatter.h"
#include "engine/detect/frame/web.h"

#define LEVEL 8192 /* of average cloth, when a crop is stored in 16 bits */
#define TRIES_FOR_A_DEFECT 100000

gboolean fab_original_init(FabOriginal *original, const FabExample *example, GError **error)
{
    const FabImage *image = &example->image;
    g_auto(FabScratch) survey = {0};
    g_autoptr(FabPool) pool = fab_pool_new();
    FabWeb cloth = {0};

    if (!fab_image_check_size(image->width, image->height, error))
        return FALSE;
    FabVerdict verdict = FAB_VERDICT_TOO_SMALL;
    if (MIN(image->width, image->height) >= FAB_MIN_SIDE) {
        g_autoptr(FabCapture) capture =
            fab_capture_new(image, fab_region_in(image, (FabBox){0}), pool, NULL);
        verdict = fab_find_cloth(capture, &FAB_ANY_MARGINS, &cloth, &survey, NULL);
    }
    if (verdict != FAB_VERDICT_INSPECTED) {
        g_set_error_literal(error, FAB_ERROR, FAB_ERROR_INPUT, fab_verdict_describe(verdict));
        return FALSE;
    }
    const FabCells cells = fab_cells_survey(image, cloth.cells.box, &survey, NULL);
    *original = (FabOriginal){example, cells.box, fab_cells_typical(&cells)};
    return TRUE;
}

/* A flawed crop of a labelled picture holds a defect, however small it is. */
static FabBox choose_box(const FabOriginal *original, gboolean flawed, FabRandom *random)
{
    const FabExample *example = original->example;
    const FabBox cloth = original->cloth;
    FabBox box = {0, 0, MIN(cloth.width, FAB_CROP), MIN(cloth.height, FAB_CROP)};
    int tries = example->mask && flawed ? TRIES_FOR_A_DEFECT : 1;

    do {
        box.x = cloth.x + fab_random_below(random, cloth.width);
        box.y = cloth.y + fab_random_below(random, cloth.height);
    } while (--tries > 0 && !example->mask[(gsize)box.y * example->image.width + box.x]);
    box.x -= fab_random_below(random, box.width);
    box.y -= fab_random_below(random, box.height);
    box.x = CLAMP(box.x, cloth.x, cloth.x + cloth.width - box.width);
    box.y = CLAMP(box.y, cloth.y, cloth.y + cloth.height - box.height);
    return box;
}

typedef struct {
    FabSurface surface;
    float sound[FAB_CROP][FAB_CROP], flawed[FAB_CROP][FAB_CROP], cover[FAB_CROP][FAB_CROP];
    guint16 pixels[FAB_CROP][FAB_CROP];
} Patch;

static int mirror(int place, int size)
{
    place = ABS(place) % (2 * size);
    return place < size ? place : 2 * size - 1 - place;
}

static float patch_at(const FabSurface *surface, double x, double y)
{
    return ((const Patch *)surface)
        ->sound[mirror((int)lround(y), FAB_CROP)][mirror((int)lround(x), FAB_CROP)];
}

/* The deviation of the means of tiles, each against the one diagonally beside it. */
static float tile_deviation(const Patch *patch, int width, int height)
{
    float squares = 0;
    int count = 0;

    for (int y = 0; y + 2 * height <= FAB_CROP; y += height)
        for (int x = 0; x + 2 * width <= FAB_CROP; x += width, count++) {
            float difference = 0;
            for (int i = 0; i < width * height; i++)
                difference += patch->sound[y + i / width][x + i % width] -
                              patch->sound[y + height + i / width][x + width + i % width];
            squares += fab_square(difference / (width * height));
        }
    return sqrtf(squares / (2 * count));
}

static void read_patch(const FabSurface *surface, double x, double y, int count, float *out)
{
    for (int i = 0; i < count; i++)
        out[i] = patch_at(surface, x + i, y);
}

static void add_flaws(Patch *patch, FabCell typical, FabRandom *random)
{
    /* A wave of this period has this ratio of grain to spread. */
    float period = 3.2F * typical.spread / MAX(typical.grain, 0.1F * typical.spread + 1e-6F);
    patch->surface = (FabSurface){
        .read = read_patch,
        .period = MAX(period, 2),
        .slip = period / 2,
        .spread = typical.spread / typical.level,
        .rough = 0.5F * typical.spread / typical.level,
        .streak = MIN(tile_deviation(patch, 4, 48), tile_deviation(patch, 48, 4)),
        .mottle = tile_deviation(patch, 24, 24) / 2,
    };
    fab_blemishes_scatter(random, &patch->surface, &(FabSlubs){0}, FAB_CROP, (float *)patch->flawed,
                          (float *)patch->cover);
}

static void cut_crop(FabCrop *crop, const FabOriginal *original, gboolean flawed, FabRandom *random)
{
    const FabExample *example = original->example;
    const FabBox box = choose_box(original, flawed, random);
    g_autofree Patch *patch = g_new0(Patch, 1);
    float row[FAB_CROP];

    for (int y = 0; y < FAB_CROP; y++) {
        gsize from = box.y + mirror(y, box.height);
        fab_image_read_luma(&example->image, box.x, (int)from, box.width, row);
        for (int x = 0; x < FAB_CROP; x++) {
            int at = mirror(x, box.width);
            patch->flawed[y][x] = patch->sound[y][x] = row[at] / original->typical.level;
            patch->cover[y][x] =
                example->mask && example->mask[from * example->image.width + box.x + at] ? 1 : 0;
        }
    }
    if (flawed && !example->mask)
        add_flaws(patch, original->typical, random);
    for (int y = 0; y < FAB_CROP; y++)
        for (int x = 0; x < FAB_CROP; x++)
            patch->pixels[y][x] = GUINT16_TO_LE(MIN(patch->flawed[y][x] * LEVEL, G_MAXUINT16));

    FabImage image = {box.width,
                      box.height,
                      FAB_COLOUR_GREY,
                      FAB_DEPTH_16_LE,
                      {{(const guint8 *)patch->pixels, sizeof *patch->pixels, sizeof(guint16)}}};
    fab_crop_prepare(crop, &image, NULL, (const float *)patch->cover, FAB_CROP, random);
}

void fab_crop_cut(FabCrop pair[FAB_PAIR], const FabOriginal *original, FabRandom *random)
{
    for (int i = 0; i < FAB_PAIR; i++)
        cut_crop(&pair[i], original, i == FAB_FLAWED, random);
}
