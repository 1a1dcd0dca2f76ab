#include "crop.h"

#include "engine/base/numbers.h"
#include "engine/cloth/camera.h"
#include "engine/cloth/scatter.h"
#include "engine/cloth/weave.h"

#define BLOCK FAB_LEVEL_SCALE(FAB_FINE)
#define WOVEN (FAB_CROP + 2 * FAB_BLUR_RADIUS)

static void cut_edge(const FabCells *cells, FabRandom *random)
{
    float start = fab_uniform(random, 0, cells->columns / 3.0F), slope = 0.15F * fab_normal(random);
    for (int row = 0; row < cells->rows; row++)
        for (int column = 0; column < cells->columns / 2; column++)
            fab_cell(cells, column, row)->cloth = column > start + slope * row;
}

void fab_crop_prepare(FabCrop *crop, const FabImage *image, const float *cover, int cover_stride,
                      FabRandom *random)
{
    g_auto(FabScratch) scratch = {0};
    FabFlatField field = {0};
    FabBox box = {0, 0, image->width, image->height};

    if (box.width == FAB_CROP && fab_chance(random, 0.25F))
        box.width -= fab_random_below(random, FAB_MAX_SCALE);
    FabCells cells = fab_cells_survey(image, box, &scratch, NULL);
    if (fab_chance(random, 0.1F))
        cut_edge(&cells, random);
    FabTensor flat = fab_flat_field(&field, image, &cells, fab_cells_typical(&cells), NULL);

    memset(crop, 0, sizeof *crop);
    for (int y = 0; y < box.height; y++) {
        memcpy(crop->pixels[y], fab_tensor_at(&flat, 0, y), sizeof(float) * box.width);
        for (int x = 0; x < box.width; x++)
            crop->truth[y / BLOCK][x / BLOCK] += cover[y * cover_stride + x] / (BLOCK * BLOCK);
    }
    for (int y = 0; y < FAB_CROP; y += BLOCK)
        for (int x = 0; x < FAB_CROP; x += BLOCK)
            if (x >= box.width || y >= box.height ||
                !fab_cell(&cells, x / FAB_CELL, y / FAB_CELL)->cloth)
                crop->truth[y / BLOCK][x / BLOCK] = FAB_NOT_CLOTH;
    fab_flat_field_clear(&field);
}

static void weave_crop(FabCrop *crop, const FabSurface *surface, const FabSlubs *slubs,
                       FabCamera camera, gboolean flawed, FabRandom *random)
{
    g_autofree float *reflectance = g_new(float, WOVEN *WOVEN);
    g_autofree float *cover = g_new0(float, WOVEN *WOVEN);
    g_autofree float *light = g_new(float, FAB_CROP *FAB_CROP);
    g_autofree guint8 *pixels = g_new(guint8, FAB_CROP * FAB_CROP);
    const int elsewhere = flawed ? 0 : 2 * WOVEN; /* flaws read the surface at their own place */
    float scratch[WOVEN];

    for (int y = 0; y < WOVEN; y++)
        for (int x = 0; x < WOVEN; x++)
            reflectance[y * WOVEN + x] = surface->at(surface, x + elsewhere, y + elsewhere);
    fab_blemishes_scatter(random, surface, slubs, WOVEN, reflectance, flawed ? cover : NULL);

    camera.seed = (guint32)fab_random_bits(random);
    camera.vignette /= 4; /* a crop is a small part of a frame */
    fab_camera_light(&camera, FAB_CROP, FAB_CROP, light);
    for (int y = 0; y < FAB_CROP; y++) {
        const float *rows[2 * FAB_BLUR_RADIUS + 1];
        for (int i = 0; i <= 2 * FAB_BLUR_RADIUS; i++)
            rows[i] = reflectance + (y + i) * WOVEN + FAB_BLUR_RADIUS;
        fab_camera_expose(&camera, rows, light + y * FAB_CROP, 1, FAB_CROP, random, scratch,
                          pixels + y * FAB_CROP);
    }
    FabImage image = fab_image_grey(pixels, FAB_CROP, FAB_CROP, FAB_CROP);
    fab_crop_prepare(crop, &image, cover + FAB_BLUR_RADIUS * (WOVEN + 1), WOVEN, random);
}

void fab_crop_weave(FabCrop pair[FAB_PAIR], FabRandom *random)
{
    FabCloth cloth;

    fab_cloth_init(&cloth, random, FAB_WEAVE_ANY, 0);
    const FabSlubs slubs = fab_slubs_random(random, &cloth.surface);
    const FabCamera camera = fab_camera_random(random, cloth.surface.spread);
    for (int i = 0; i < FAB_PAIR; i++)
        weave_crop(&pair[i], &cloth.surface, &slubs, camera, i == FAB_FLAWED, random);
}

static void turn_square(const float *from, int side, int turn, float *to)
{
    int across = turn & 4 ? side : 1, down = turn & 4 ? 1 : side;

    from += (side - 1) * ((turn & 1 ? across : 0) + (turn & 2 ? down : 0));
    across *= turn & 1 ? -1 : 1;
    down *= turn & 2 ? -1 : 1;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            *to++ = from[y * down + x * across];
}

void fab_crop_turn(const FabCrop *crop, int turn, FabCrop *turned)
{
    turn_square((const float *)crop->pixels, FAB_CROP, turn, (float *)turned->pixels);
    turn_square((const float *)crop->truth, FAB_CROP_BLOCKS, turn, (float *)turned->truth);
}
