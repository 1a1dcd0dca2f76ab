#include "weave.h"

#include "engine/base/numbers.h"

static int wrap(int index, int count)
{
    return (index % count + count) % count;
}

static void weave_row(const FabSurface *surface, double x, double y, int count, float *out)
{
    FAB_CPU_PICK(fab_loom)->weave((const FabCloth *)surface, x, y, count, out);
}

static void dye_yarns(FabCloth *cloth, gboolean checked, float contrast)
{
    for (int i = 0; i < FAB_MAX_REPEAT; i++)
        for (int way = 0; way < 2; way++)
            cloth->dye[way][i] = checked ? (2 * i < cloth->repeat[way] ? 1 : 0.2F)
                                 : way   ? contrast
                                         : 1;
}

/* Returns whether the cloth is checked. */
static gboolean interlace(FabCloth *cloth, FabRandom *random, gboolean dobby)
{
    int repeat = cloth->weave == FAB_WEAVE_TWILL ? 3 + fab_random_below(random, 4) : 2;
    int step = 1 + fab_random_below(random, repeat - 1);
    int floats = 1 + fab_random_below(random, repeat - 1);
    gboolean checked = dobby && fab_chance(random, 0.5F);
    float contrast = fab_chance(random, 0.75F) ? fab_uniform(random, 0.1F, 1) : 1;

    if (checked) /* colour and weave, such as houndstooth */
        repeat = 2 + 2 * fab_random_below(random, 2);
    for (int way = 0; way < 2; way++)
        cloth->repeat[way] = checked ? 4 + 4 * fab_random_below(random, 2)
                             : dobby ? 3 + fab_random_below(random, 6)
                                     : repeat;
    for (int i = 0; i < FAB_MAX_REPEAT; i++) {
        for (int j = 0; j < FAB_MAX_REPEAT; j++)
            cloth->raised[i][j] = checked ? (i + j) % repeat < repeat / 2
                                  : dobby ? (i + j) % 2 != fab_chance(random, 0.3F)
                                          : (i + step * j) % repeat < floats;
    }
    dye_yarns(cloth, checked, contrast);
    return checked;
}

static void draw_draft(FabCloth *cloth, FabRandom *random)
{
    const gboolean dobby = cloth->weave == FAB_WEAVE_PATTERNED && fab_chance(random, 0.5F);
    const gboolean checked = interlace(cloth, random, dobby);

    cloth->gap = fab_uniform(random, checked ? 0.1F : 0.3F, checked ? 0.6F : 1);
    cloth->crimp = fab_uniform(random, 0.1F, 1);
    cloth->sheen = fab_uniform(random, -0.5F, 1);
    cloth->slant = 0.5F * fab_normal(random);
    if (dobby && cloth->surface.period > 7)
        cloth->surface.period = fab_uniform(random, 2, 7);
    if (cloth->weave == FAB_WEAVE_PATTERNED && !dobby)
        cloth->motif_strength = fab_log_uniform(random, 0.25F, 0.95F);
}

/* A few harmonics of one lattice, cut softly or sharply into figure and ground. */
static void draw_motif(FabCloth *cloth, FabRandom *random)
{
    float period = fab_log_uniform(random, 8, 44), sharpness = fab_log_uniform(random, 0.6F, 6);
    float bias = fab_uniform(random, -0.8F, 0.8F);
    int waves = 2 + fab_random_below(random, 6), highest = period < 14 ? 1 : period < 24 ? 2 : 3;

    for (int wave = 0; wave < waves; wave++) {
        int across = wave == 0 ? 1 : fab_random_below(random, 2 * highest + 1) - highest;
        int along = wave == 1 ? 1 : fab_random_below(random, highest + 1);
        float phase = fab_uniform(random, 0, 1), height = fab_uniform(random, 0.4F, 1);
        float table[FAB_MOTIF_SIZE];
        for (int i = 0; i < FAB_MOTIF_SIZE; i++)
            table[i] = height * cosf(2 * (float)G_PI * ((float)i / FAB_MOTIF_SIZE + phase));
        for (int y = 0; y <= FAB_MOTIF_SIZE; y++)
            for (int x = 0; x <= FAB_MOTIF_SIZE; x++)
                cloth->motif[y][x] += table[wrap(across * x + along * y, FAB_MOTIF_SIZE)];
    }
    for (int y = 0; y <= FAB_MOTIF_SIZE; y++)
        for (int x = 0; x <= FAB_MOTIF_SIZE; x++)
            cloth->motif[y][x] =
                tanhf(sharpness * (1.5F * cloth->motif[y][x] / sqrtf((float)waves) + bias));
    for (int way = 0; way < 2; way++)
        cloth->motif_pitch[way] = period * fab_uniform(random, 0.8F, 1.25F);
    cloth->motif_skew = fab_chance(random, 0.3F) ? 0.5F : 0;
}

static void draw_irregularity(FabCloth *cloth, FabRandom *random, float contrast)
{
    float period = cloth->surface.period;
    /* Finer yarns blur into one another, and what is left to see is their unevenness. */
    float rough = contrast * fab_log_uniform(random, 0.07F, period < 3.5F ? 1.0F : 0.5F);

    rough = MIN(rough, 0.16F);
    cloth->relief = fab_uniform(random, 0, 0.09F);
    cloth->bow_size = fab_log_uniform(random, 40, 160);
    cloth->bow = fab_uniform(random, 0, 0.022F) * cloth->bow_size;
    cloth->jitter = fab_uniform(random, 0, 0.1F) * MIN(period, 10);
    cloth->spacing = fab_uniform(random, 0, 0.1F);
    for (int way = 0; way < 2; way++)
        cloth->uneven[way] = rough * fab_uniform(random, 0.1F, 1);
    cloth->slub_length = fab_log_uniform(random, 4, 150);
    cloth->slubby = fab_chance(random, 0.4F) ? fab_uniform(random, -0.5F, 0.5F) : 0;
    cloth->fuzz = rough * fab_uniform(random, 0.1F, 1);
    cloth->grain = rough * fab_uniform(random, 0.3F, 1.2F);
    cloth->grain_size = fab_log_uniform(random, 1, 3);
    cloth->mottle = MIN(rough * fab_uniform(random, 0, 0.45F), 0.03F);
    cloth->mottle_size = fab_log_uniform(random, 6, 50);

    float fold_size = fab_log_uniform(random, 6, 45),
          fold_angle = fab_uniform(random, 0, (float)G_PI);
    cloth->fold = fab_chance(random, contrast < 0.06F ? 0.7F : 0.25F)
                      ? fab_uniform(random, 0, 0.004F) * sqrtf(fold_size)
                      : 0;
    cloth->fold_across[0] = cosf(fold_angle) / fold_size;
    cloth->fold_across[1] = sinf(fold_angle) / fold_size;
}

static void set_contrast(FabCloth *cloth, FabRandom *random, float contrast)
{
    const int samples = 1024;
    float sum = 0, squares = 0;

    for (int i = 0; i < samples; i++) {
        double u = fab_uniform(random, 0, 1000), v = fab_uniform(random, 0, 1000);
        float shade = FAB_CPU_PICK(fab_loom)->draft(cloth, u, v);
        sum += shade;
        squares += shade * shade;
    }
    cloth->mean = sum / (float)samples;
    float deviation = sqrtf(MAX(squares / (float)samples - fab_square(cloth->mean), 1e-6F));
    cloth->gain = MIN(contrast / deviation, 1.1F / cloth->mean);

    float uneven = MAX(cloth->uneven[0], cloth->uneven[1]);
    cloth->surface.rough =
        sqrtf(fab_square(uneven) + fab_square(cloth->fuzz) + fab_square(cloth->grain));
    cloth->surface.spread = hypotf(cloth->gain * deviation, cloth->surface.rough);
    if (cloth->weave == FAB_WEAVE_FELT)
        cloth->surface.rough = cloth->surface.spread;
    cloth->surface.streak = 0.5F * uneven * (1 + 2 * fabsf(cloth->slubby));
    cloth->surface.mottle = hypotf(cloth->mottle, 0.8F * cloth->fold);
}

void fab_cloth_init(FabCloth *cloth, FabRandom *random, FabWeave weave, float yarn_size)
{
    static const FabWeave mixture[] = {
        FAB_WEAVE_PLAIN,     FAB_WEAVE_PLAIN,     FAB_WEAVE_PLAIN,     FAB_WEAVE_PLAIN,
        FAB_WEAVE_TWILL,     FAB_WEAVE_TWILL,     FAB_WEAVE_KNIT,      FAB_WEAVE_FELT,
        FAB_WEAVE_PATTERNED, FAB_WEAVE_PATTERNED, FAB_WEAVE_PATTERNED,
    };
    *cloth = (FabCloth){.surface.read = weave_row, .seed = (guint32)fab_random_bits(random)};
    cloth->weave = weave ? weave : mixture[fab_random_below(random, G_N_ELEMENTS(mixture))];

    gboolean patterned = cloth->weave == FAB_WEAVE_PATTERNED;
    gboolean coarse = !patterned && cloth->weave != FAB_WEAVE_FELT && fab_chance(random, 0.15F);
    cloth->surface.period = coarse ? fab_log_uniform(random, 7, 40) : fab_log_uniform(random, 2, 7);
    draw_draft(cloth, random);
    if (yarn_size > 0)
        cloth->surface.period = yarn_size;
    for (int way = 0; way < 2; way++)
        cloth->pitch[way] = MAX(cloth->surface.period * fab_log_uniform(random, 0.72F, 1.4F), 1.7F);
    cloth->surface.slip = cloth->surface.period * (cloth->weave == FAB_WEAVE_KNIT ? 0.5F : 1);

    cloth->surface.angle = fab_chance(random, 0.3F)
                               ? fab_uniform(random, 0, (float)G_PI)
                               : fab_log_uniform(random, 0.005F, 0.1F) * fab_normal(random);
    cloth->cosine = cosf(cloth->surface.angle);
    cloth->sine = sinf(cloth->surface.angle);
    cloth->skew = fab_chance(random, 0.3F) ? 0.12F * fab_normal(random) : 0;

    float contrast =
        patterned
            ? fab_log_uniform(random, 0.12F, 0.9F)
            : fab_log_uniform(random, coarse || fab_chance(random, 0.4F) ? 0.1F : 0.02F, 0.6F);
    if (cloth->motif_strength > 0)
        draw_motif(cloth, random);
    draw_irregularity(cloth, random, contrast);
    set_contrast(cloth, random, contrast);
}

void fab_cloth_dye(FabCloth *cloth, FabDyes dyes)
{
    /* Only a fine weave has two yarns to show. */
    dyes.yarn_dyed &= cloth->weave != FAB_WEAVE_KNIT && cloth->weave != FAB_WEAVE_FELT &&
                      cloth->surface.period < dyes.repeat[0] / 8;
    cloth->dyes = dyes;
    if (dyes.yarn_dyed)
        cloth->surface.spread = hypotf(cloth->surface.spread, dyes.contrast);
}
