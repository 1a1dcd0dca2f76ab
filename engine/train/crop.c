#include "crop.h"

#include "engine/base/numbers.h"
#include "engine/cloth/camera.h"
#include "engine/cloth/scatter.h"
#include "engine/cloth/weave.h"

#define BLOCK FAB_LEVEL_SCALE(FAB_FINE)
#define REMEMBERED 352 /* pixels a side */
#define LONGEST_REPEAT 180
#define LEAST_SOFT_FOLD 12 /* pixels; a narrower one is like a crease */
#define DYED_SHARE 0.25F
#define WOVEN (FAB_CROP + 2 * FAB_BLUR_RADIUS)

/* A slanting edge, in pixels from the left for each row of cells. */
static void draw_edge(float edge[FAB_CROP / FAB_CELL], int width, FabRandom *random)
{
    const float start = fab_uniform(random, 0, width / 3.0F), slope = 0.15F * fab_normal(random);

    for (int row = 0; row < FAB_CROP / FAB_CELL; row++)
        edge[row] = CLAMP(start + slope * (float)(row * FAB_CELL), 0, width / 2.0F);
}

void fab_crop_prepare(FabCrop *crop, const FabImage *image, const FabMemory *memory,
                      const float *cover, int cover_stride, FabRandom *random)
{
    g_auto(FabScratch) survey = {0};
    g_auto(FabScratch) pixels = {0};
    g_auto(FabExpectation) expectation = {0};
    g_autoptr(FabPool) pool = fab_pool_new();
    FabBox region = {0, 0, image->width, image->height};
    float edge[FAB_CROP / FAB_CELL] = {0};
    FabWeb cloth = {0};

    if (region.width == FAB_CROP && fab_chance(random, 0.25F))
        region.width -= fab_random_below(random, FAB_MAX_SCALE);
    const gboolean has_edge = fab_chance(random, 0.1F) && region.width >= FAB_CROP / 2;
    if (has_edge)
        draw_edge(edge, region.width, random);
    g_autoptr(FabCapture) capture = fab_capture_new(image, region, pool, NULL);
    fab_web_within(capture, (const float *[FAB_SIDES]){has_edge ? edge : NULL}, &cloth, &survey,
                   NULL);
    fab_expectation_begin(&expectation, capture, &cloth, NULL);
    if (memory)
        fab_expect_pattern(&expectation, (FabSearch){memory, .own = -1, .clean = TRUE}, NULL, NULL);
    else
        fab_expect_plain(&expectation, NULL, NULL);
    const FabRaster flat = fab_flat_field(&expectation, &pixels, NULL);
    const FabBox box = cloth.cells.box;

    memset(crop, 0, sizeof *crop);
    for (int y = 0; y < box.height; y++)
        for (int x = 0; x < box.width; x++) {
            crop->pixels[y][x] = fab_image_value(*fab_raster_at(&flat, x, y));
            crop->truth[y / BLOCK][x / BLOCK] +=
                cover[y * cover_stride + box.x + x] / (BLOCK * BLOCK);
        }
    for (int y = 0; y < FAB_CROP; y += BLOCK)
        for (int x = 0; x < FAB_CROP; x += BLOCK)
            if (x >= box.width || y >= box.height ||
                fab_map_row(&cloth.inset, y / BLOCK)[x / BLOCK] == 0)
                crop->truth[y / BLOCK][x / BLOCK] = FAB_NOT_CLOTH;
}

/* One cloth under one camera. */
typedef struct {
    FabCloth cloth;
    FabSlubs slubs;
    FabCamera camera;
} Article;

/* A square from `place` along the diagonal, which is flawed if `cover` is given. */
static guint8 *photograph(const Article *article, int side, int place, float *cover,
                          FabRandom *random)
{
    const FabSurface *surface = &article->cloth.surface;
    const int woven = side + 2 * FAB_BLUR_RADIUS;
    g_autofree float *reflectance = g_new(float, (gsize)woven *(woven + 1));
    g_autofree float *light = g_new(float, (gsize)side *side);
    guint8 *pixels = g_new(guint8, (gsize)side * side);
    FabCamera camera = article->camera;

    for (int y = 0; y < woven; y++)
        surface->read(surface, place, y + place, woven, reflectance + y * woven);
    fab_blemishes_scatter(random, surface, &article->slubs, woven, reflectance, cover);

    camera.seed = (guint32)fab_random_bits(random);
    camera.vignette /= 4; /* a crop is a small part of a frame */
    fab_camera_light(&camera, side, side, light);
    for (int y = 0; y < side; y++) {
        const float *rows[2 * FAB_BLUR_RADIUS + 1];
        for (int i = 0; i <= 2 * FAB_BLUR_RADIUS; i++)
            rows[i] = reflectance + (y + i) * woven + FAB_BLUR_RADIUS;
        fab_camera_expose(&camera, rows, light + y * side, 1, side, random,
                          reflectance + woven * woven, pixels + y * side);
    }
    return pixels;
}

/* Other cloth of the article, as a recipe would keep it. It lies at a slightly different angle. */
static FabSheet *remember(Article article, FabRandom *random)
{
    const float angle = article.cloth.surface.angle + 0.015F * fab_normal(random);

    article.cloth.cosine = cosf(angle);
    article.cloth.sine = sinf(angle);
    g_autofree guint8 *pixels = photograph(&article, REMEMBERED, 4 * WOVEN, NULL, random);
    const FabImage image = fab_image_grey(pixels, REMEMBERED, REMEMBERED, REMEMBERED);
    g_autoptr(FabPool) pool = fab_pool_new();
    g_autoptr(FabCapture) capture =
        fab_capture_new(&image, (FabBox){0, 0, REMEMBERED, REMEMBERED}, pool, NULL);
    g_auto(FabScratch) survey = {0};
    g_auto(FabExpectation) expectation = {0};
    FabWeb cloth = {0};

    fab_web_within(capture, (const float *[FAB_SIDES]){NULL}, &cloth, &survey, NULL);
    fab_expectation_begin(&expectation, capture, &cloth, NULL);
    return fab_sheet_keep(&expectation.seen, 0, G_MAXINT);
}

/* A frame's highest score comes from its deepest fold or its sensor's worst step. A crop is so
 * small that it would hardly ever show those. */
static void deepen_shadows(Article *article, FabRandom *random)
{
    FabCloth *cloth = &article->cloth;
    const float size = 1 / hypotf(cloth->fold_across[0], cloth->fold_across[1]);

    if (size > LEAST_SOFT_FOLD && fab_chance(random, 0.4F))
        cloth->fold = fab_uniform(random, 0.003F, 0.01F) * sqrtf(size);
    if (fab_chance(random, 0.2F))
        article->camera.tap_step = fab_uniform(random, 0.008F, 0.025F);
}

void fab_crop_weave(FabCrop pair[FAB_PAIR], FabRandom *random)
{
    const gboolean dyed = fab_chance(random, DYED_SHARE);
    Article article;

    fab_cloth_init(&article.cloth, random, FAB_WEAVE_ANY, 0);
    if (dyed)
        fab_cloth_dye(&article.cloth,
                      fab_dyes_random(random, FAB_DESIGN_STRIPES + fab_random_below(random, 3),
                                      LONGEST_REPEAT));
    article.slubs = fab_slubs_random(random, &article.cloth.surface);
    article.camera = fab_camera_random(random, article.cloth.surface.spread);
    deepen_shadows(&article, random);

    /* Coarse weaves and small motifs are matched too. */
    const gboolean bold = article.cloth.surface.period > 7 || article.cloth.motif_strength > 0;
    FabSheet *sheet = dyed || (bold && fab_chance(random, 0.6F)) ? remember(article, random) : NULL;
    FabMemory *memory =
        sheet ? fab_memory_new((const FabSheet *[]){sheet}, 1, FAB_GREY_PLANES, FAB_MOST_KEYS, NULL)
              : NULL;
    for (int i = 0; i < FAB_PAIR; i++) {
        g_autofree float *cover = g_new0(float, (gsize)WOVEN *WOVEN);
        /* Flaws read the surface at their own place. */
        g_autofree guint8 *pixels = photograph(&article, FAB_CROP, i == FAB_FLAWED ? 0 : 2 * WOVEN,
                                               i == FAB_FLAWED ? cover : NULL, random);
        const FabImage image = fab_image_grey(pixels, FAB_CROP, FAB_CROP, FAB_CROP);
        fab_crop_prepare(&pair[i], &image, memory, cover + FAB_BLUR_RADIUS * (WOVEN + 1), WOVEN,
                         random);
    }
    fab_memory_free(memory);
    g_clear_pointer(&sheet, fab_sheet_unref);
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
