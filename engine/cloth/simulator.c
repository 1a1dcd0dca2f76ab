#include "simulator.h"

#include "camera.h"
#include "flaw.h"
#include "noise.h"
#include "weave.h"

#define SELVEDGE_WIDTH 20
#define LONGEST_RANDOM_FLAW 160
#define FINE_YARN 7
#define LONGEST_REPEAT 200

enum {
    STREAM_CLOTH,
    STREAM_FLAWS,
    STREAM_SENSOR,
    STREAM_DYES
};

struct FabSimulator {
    FabSimulatorSettings settings;
    FabCloth cloth;
    FabCamera camera;
    GArray *planted;
    float *light, *scratch;

    /* Woven rows; row y is kept at y modulo their number. */
    int kept_rows;
    float *reflectance;
    gint64 *kept;
};

static void forget_rows(FabSimulator *simulator)
{
    for (int i = 0; i < simulator->kept_rows; i++)
        simulator->kept[i] = G_MININT64;
}

FabSimulator *fab_simulator_new(const FabSimulatorSettings *settings)
{
    g_return_val_if_fail(settings->width > 0 && settings->height > 0, NULL);

    FabSimulator *simulator = g_new0(FabSimulator, 1);
    FabRandom random = fab_random_stream(settings->seed, STREAM_CLOTH);
    gsize width = settings->width;

    simulator->settings = *settings;
    /* Unless told otherwise, a design lies on a fine weave that has no pattern of its own. */
    do
        fab_cloth_init(&simulator->cloth, &random, settings->weave, (float)settings->yarn_size);
    while (settings->design != FAB_DESIGN_NONE &&
           ((settings->weave == FAB_WEAVE_ANY && simulator->cloth.weave == FAB_WEAVE_PATTERNED) ||
            (settings->yarn_size <= 0 && simulator->cloth.surface.period > FINE_YARN)));
    if (settings->design != FAB_DESIGN_NONE) {
        FabRandom dyes = fab_random_stream(settings->seed, STREAM_DYES);
        fab_cloth_dye(&simulator->cloth, fab_dyes_random(&dyes, settings->design, LONGEST_REPEAT));
    }
    simulator->camera = fab_camera_random(&random, simulator->cloth.surface.spread);
    simulator->planted = g_array_new(FALSE, FALSE, sizeof(FabFlaw));
    simulator->light = g_new(float, width * settings->height);
    simulator->scratch = g_new(float, width + 2 * (gsize)FAB_BLUR_RADIUS);
    simulator->kept_rows = settings->height + 2 * FAB_BLUR_RADIUS;
    simulator->reflectance = g_new(float, width * simulator->kept_rows);
    simulator->kept = g_new(gint64, simulator->kept_rows);
    fab_camera_light(&simulator->camera, settings->width, settings->height, simulator->light);
    forget_rows(simulator);
    return simulator;
}

void fab_simulator_free(FabSimulator *simulator)
{
    if (!simulator)
        return;
    g_array_unref(simulator->planted);
    g_free(simulator->light);
    g_free(simulator->scratch);
    g_free(simulator->reflectance);
    g_free(simulator->kept);
    g_free(simulator);
}

void fab_simulator_plant(FabSimulator *simulator, const FabFlaw *flaw)
{
    g_return_if_fail(flaw->width > 0 && flaw->height > 0);
    g_array_append_val(simulator->planted, *flaw);
    forget_rows(simulator);
}

/* Each stretch of `flaw_spacing` rows has one flaw, which starts in its middle half. */
static FabFlaw random_flaw(const FabSimulator *simulator, gint64 stretch)
{
    const FabSimulatorSettings *settings = &simulator->settings;
    FabRandom random = fab_random_stream((guint64)STREAM_FLAWS << 32 | settings->seed, stretch);
    FabFlaw flaw = {.kind = fab_random_below(&random, FAB_FLAW_WEFT + 1)};
    int yarn = (int)(simulator->cloth.surface.period / 2);
    int thin = 4 + yarn + fab_random_below(&random, 4);
    int length = LONGEST_RANDOM_FLAW / 3 + fab_random_below(&random, 2 * LONGEST_RANDOM_FLAW / 3);
    int blot = flaw.kind == FAB_FLAW_STAIN ? length / 3 + yarn : 2 * thin + 2;
    int side = settings->margin ? settings->margin * 5 / 4 + 3 * SELVEDGE_WIDTH : 0;
    int room = MAX(settings->width - 2 * side, 1);

    flaw.width = flaw.kind == FAB_FLAW_WARP ? thin : flaw.kind == FAB_FLAW_WEFT ? length : blot;
    flaw.height = flaw.kind == FAB_FLAW_WARP ? length : flaw.kind == FAB_FLAW_WEFT ? thin : blot;
    flaw.width = MIN(flaw.width, room);
    flaw.height = MIN(flaw.height, LONGEST_RANDOM_FLAW);
    flaw.x = (settings->width - room) / 2 + fab_random_below(&random, room - flaw.width + 1);
    flaw.y = stretch * settings->flaw_spacing + settings->flaw_spacing / 4 +
             fab_random_below(&random, settings->flaw_spacing / 2 + 1);
    return flaw;
}

static void add_if_within(GArray *flaws, FabFlaw flaw, gint64 y, gint64 rows)
{
    if (flaw.y < y + rows && flaw.y + flaw.height > y)
        g_array_append_val(flaws, flaw);
}

GArray *fab_simulator_flaws(FabSimulator *simulator, gint64 y, gint64 rows)
{
    GArray *flaws = g_array_new(FALSE, FALSE, sizeof(FabFlaw));
    int spacing = simulator->settings.flaw_spacing;

    for (guint i = 0; i < simulator->planted->len; i++)
        add_if_within(flaws, g_array_index(simulator->planted, FabFlaw, i), y, rows);
    if (spacing > 0)
        for (gint64 i = (y - LONGEST_RANDOM_FLAW) / spacing - 1; i * spacing < y + rows; i++)
            add_if_within(flaws, random_flaw(simulator, i), y, rows);
    return flaws;
}

/* A ribbed selvedge on each side, and a dark table or a belt beyond it. */
static void add_margins(const FabSimulator *simulator, gint64 y, float *row)
{
    const int width = simulator->settings.width;
    const float margin = (float)simulator->settings.margin;
    const gboolean belt = simulator->settings.belt;
    float wander = 0.1F * margin * fab_noise_along(simulator->cloth.seed, -1, (double)y / 1500);

    for (int x = 0; x < width; x++) {
        float inside = MIN((float)x - wander, (float)(width - 1 - x) + wander) - margin;
        if (inside >= SELVEDGE_WIDTH)
            continue;
        const gboolean thread =
            belt && 2 * x < width && fabsf(inside - SELVEDGE_WIDTH / 2.0F) < 1.5F;
        const float background =
            belt ? 0.7F + 0.05F * fab_noise(simulator->cloth.seed + 20, x / 30.0, (double)y / 4)
                 : 0.12F;
        row[x] = fab_mix(background, thread ? 1.8F : row[x] * (0.9F + 0.12F * cosf(inside)),
                         CLAMP(inside, 0, 1));
    }
}

static const float *woven_row(FabSimulator *simulator, gint64 y)
{
    const FabSurface *surface = &simulator->cloth.surface;
    const int width = simulator->settings.width, count = simulator->kept_rows;
    gint64 slot = (y % count + count) % count;
    float *row = simulator->reflectance + slot * width;

    if (simulator->kept[slot] == y)
        return row;
    simulator->kept[slot] = y;
    surface->read(surface, 0, (double)y, width, row);

    g_autoptr(GArray) flaws = fab_simulator_flaws(simulator, y - 2, 5); /* with their soft edges */
    for (guint i = 0; i < flaws->len; i++) {
        FabBlemish blemish = fab_blemish_plain(&g_array_index(flaws, FabFlaw, i), surface);
        fab_blemish_draw(&blemish, surface, y, width, row, NULL);
    }
    if (simulator->settings.margin > 0)
        add_margins(simulator, y, row);
    return row;
}

void fab_simulator_render(FabSimulator *simulator, gint64 y, guint64 frame, guint8 *pixels,
                          gssize stride)
{
    const FabSimulatorSettings *settings = &simulator->settings;
    FabRandom random = fab_random_stream((guint64)STREAM_SENSOR << 32 | settings->seed, frame);
    float drift = fab_noise_along(simulator->camera.seed, -1, (double)frame / 40) / 2.45F;

    for (int row = 0; row < settings->height; row++) {
        const float *rows[2 * FAB_BLUR_RADIUS + 1];
        for (int i = 0; i <= 2 * FAB_BLUR_RADIUS; i++)
            rows[i] = woven_row(simulator, y + row + i - FAB_BLUR_RADIUS);
        fab_camera_expose(&simulator->camera, rows, simulator->light + (gsize)row * settings->width,
                          1 + (float)settings->light_drift * drift, settings->width, &random,
                          simulator->scratch, pixels + row * stride);
    }
}
