/* The kinds of defect that must be found in one frame, and what must not be taken for one. */
#include "trials.h"

#include <math.h>
#include <turbojpeg.h>

static gboolean finds(Rig *rig, const Frame *frame, FabBox box)
{
    return is_found(rig_inspect(rig, &frame->image), box);
}

static double marked_share(const Rig *rig, FabBox box)
{
    return (double)marked_within(rig->findings, box) / (box.width * box.height);
}

static gboolean clean_cloth_is_quiet(const Article *article, Rig *rig, int unused)
{
    for (int i = 0; i < FRESH_FRAMES; i++) {
        const FabFindings *findings = rig_inspect(rig, &article->fresh[i]->image);
        if (!is_clean(findings) || findings->notices || findings->cloth.width != WIDTH ||
            findings->cloth.height != HEIGHT)
            return FALSE;
    }
    return TRUE;
}

static gboolean finds_woven_flaw(const Article *article, Rig *rig, int kind)
{
    const FabBox box = (FabBox[]){[FAB_FLAW_SPOT] = {201, 70, 14, 14},
                                  [FAB_FLAW_STAIN] = {90, 120, 50, 40},
                                  [FAB_FLAW_HOLE] = {300, 33, 16, 16},
                                  [FAB_FLAW_WARP] = {150, 60, 6, 120},
                                  [FAB_FLAW_WEFT] = {100, 190, 150, 6}}[kind];
    g_autoptr(Frame) frame = frame_weave_flawed(
        &article->cloth, 20, (FabFlaw){kind, box.y, box.x, box.width, box.height});
    return finds(rig, frame, box);
}

static gboolean a_strong_defect_has_no_echo(const Article *article, Rig *rig, int unused)
{
    const FabFlaw bar = {FAB_FLAW_WEFT, 130, 100, 150, 6};
    g_autoptr(Frame) frame = frame_weave_flawed(&article->cloth, LEARNT_FRAMES, bar);

    rig->decompose.history = FALSE;
    return !is_clean(rig_inspect(rig, &article->fresh[0]->image)) ||
           is_found_alone(rig_inspect(rig, &frame->image), flaw_box(bar));
}

static gboolean finds_flaw_at_yarn_size(const Article *article, Rig *rig, int size)
{
    FabSimulatorSettings cloth = article->cloth;
    const FabFlaw hole = {FAB_FLAW_HOLE, 100, 200, 12 + size, 12 + size};

    cloth.yarn_size = size;
    g_autoptr(FabRecipe) recipe = rig_learn_cloth(rig, &cloth, FAB_LEARNER_MIN_FRAMES);
    g_autoptr(Rig) taught = rig_new(recipe);
    g_autoptr(Frame) frame = frame_weave_flawed(&cloth, 20, hole);
    return finds(taught, frame, flaw_box(hole));
}

static gboolean finds_speck_of_4_pixels(const Article *article, Rig *rig, int light)
{
    const FabBox speck = {100 + article->number % 4, 70 + article->number % 3, 4, 4};
    const double gain = article_gain(article, 0.5, 6);
    g_autoptr(Frame) frame = article_frame(article, 0);

    frame_paint(frame, speck, 0, article->level * (light ? 1 / gain : gain), 0);
    return finds(rig, frame, speck);
}

static gboolean finds_thin_line(const Article *article, Rig *rig, int across)
{
    const FabBox line = across ? (FabBox){0, 101, WIDTH, 2} : (FabBox){201, 0, 2, HEIGHT};
    g_autoptr(Frame) frame = article_frame(article, 1);

    /* A stream with no recipe has too high a threshold for it. */
    rig->decompose.history = rig->decompose.recipe != NULL;
    frame_paint(frame, line, article_gain(article, 0.15, 3), 0, 0);
    return finds(rig, frame, line);
}

static gboolean finds_soft_stain(const Article *article, Rig *rig, int size)
{
    const FabBox stain = {120, 40, size, size};
    g_autoptr(Frame) frame = article_frame(article, 2);

    frame_stain(frame, stain, article_gain(article, 0.3, 1));
    return finds(rig, frame, stain);
}

/* In one frame alone, a broad change of shade cannot be told from uneven light. */
static void show_the_light(const Article *article, Rig *rig)
{
    for (int i = 0; i < LEARNT_FRAMES; i++)
        rig_inspect(rig, &article->learnt[i]->image);
}

static gboolean finds_bar(const Article *article, Rig *rig, int height)
{
    const FabBox bar = {0, 90, WIDTH, height};
    g_autoptr(Frame) frame = article_frame(article, 3);

    show_the_light(article, rig);
    frame_paint(frame, bar, article_gain(article, 0.2, 1), 0, 0);
    return finds(rig, frame, bar) && marked_share(rig, bar) > 0.4;
}

enum {
    DARKER,
    FLATTER
};

/* With a margin of sound cloth: what reaches in from a whole side is background. */
static gboolean finds_defect_over_half_the_frame(const Article *article, Rig *rig, int kind)
{
    const FabBox half = {24, 24, 270, 190};
    g_autoptr(Frame) frame = article_frame(article, 4);

    show_the_light(article, rig);
    if (kind == DARKER)
        frame_paint(frame, half, article_gain(article, 0.3, 1), 0, 0);
    else
        frame_paint(frame, half, 0.2, 0.8 * article->level, 0);
    return finds(rig, frame, half) && marked_share(rig, half) > 0.25;
}

static gboolean finds_stain_over_one_side(const Article *article, Rig *rig, int unused)
{
    const FabBox side = {0, 0, WIDTH, HEIGHT * 2 / 5};
    g_autoptr(Frame) frame = article_frame(article, 4);

    show_the_light(article, rig);
    frame_paint(frame, side, article_gain(article, 0.3, 1), 0, 0);
    return finds(rig, frame, side);
}

static gboolean finds_defects_at_the_border(const Article *article, Rig *rig, int size)
{
    const FabBox boxes[] = {{0, 0, size, size},
                            {WIDTH - size + 2, 100, size - 2, size + 2},
                            {150, HEIGHT - size + 2, size + 2, size - 2},
                            {WIDTH - size, HEIGHT - size, size, size}};

    rig->decompose.history = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(boxes); i++) {
        g_autoptr(Frame) frame = article_frame(article, 5);
        frame_paint(frame, boxes[i], 0, article->level * article_gain(article, 0.5, 4), 0);
        if (!finds(rig, frame, boxes[i]))
            return FALSE;
    }
    return TRUE;
}

static gboolean finds_line_near_the_border(const Article *article, Rig *rig, int x)
{
    const FabBox line = {x, 0, 6, HEIGHT};
    g_autoptr(Frame) frame = article_frame(article, 5);

    frame_paint(frame, line, 0, article->level * article_gain(article, 0.5, 3), 0);
    return finds(rig, frame, line);
}

static gboolean outline_follows_the_defect(const Article *article, Rig *rig, int unused)
{
    const FabBox upright = {101, 61, 11, 50}, foot = {112, 100, 39, 11};
    const double level = article->level * article_gain(article, 0.5, 4);
    g_autoptr(Frame) frame = article_frame(article, 0);

    frame_paint(frame, upright, 0, level, 0);
    frame_paint(frame, foot, 0, level, 0);
    const FabFindings *findings = rig_inspect(rig, &frame->image);
    const int area = upright.width * upright.height + foot.width * foot.height;
    const int both = marked_within(findings, upright) + marked_within(findings, foot);
    const int either = area + marked_within(findings, (FabBox){80, 40, 92, 92}) - both;
    return both > 0.6 * either && findings->defects[0].brightness < 0.9;
}

/* Dyed cloth, with a patch whose hue differs and whose brightness does not. */
static gboolean finds_stain_of_colour_alone(const Article *article, Rig *rig, int colour)
{
    const FabBox stain = {200, 100, 32, 32};
    const Frame *grey = article->fresh[0];
    g_autoptr(Frame) first = frame_copy(grey);
    g_autoptr(Frame) last = frame_copy(grey);
    FabImage image = {WIDTH, HEIGHT, colour};

    if (colour == FAB_COLOUR_RGB) {
        frame_paint(first, frame_box(grey), 0.8, 0, 1);
        frame_paint(last, frame_box(grey), 0.9, 0, 1);
        image.channels[0] = first->image.channels[0];
        image.channels[1] = grey->image.channels[0];
    } else {
        frame_paint(first, frame_box(grey), 0, 120, 1);
        frame_paint(last, frame_box(grey), 0, 140, 1);
        image.channels[0] = grey->image.channels[0];
        image.channels[1] = first->image.channels[0];
    }
    image.channels[2] = last->image.channels[0];
    if (!is_clean(rig_inspect(rig, &image)))
        return FALSE;
    if (colour == FAB_COLOUR_RGB)
        frame_paint(first, stain, 1, 0.3 * article->level * 29 / 77, 0);
    frame_paint(last, stain, 1, (colour == FAB_COLOUR_RGB ? -0.3 : -0.15) * article->level, 0);
    return is_found(rig_inspect(rig, &image), stain);
}

/* The frame passes for clean, and a defect in its corner is still found. */
static gboolean stays_sure_of(const Article *article, Rig *rig, Frame *frame)
{
    const FabBox corner = {20, 20, 14, 14};

    rig->decompose.history = FALSE;
    if (!is_clean(rig_inspect(rig, &frame->image)))
        return FALSE;
    frame_paint(frame, corner, 0, frame_level(frame, corner) * article_gain(article, 0.5, 4), 0);
    return finds(rig, frame, corner);
}

static gboolean bears_vignetting(const Article *article, Rig *rig, int percent)
{
    g_autoptr(Frame) frame = article_frame(article, 1);

    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            double out = (pow(2.0 * x / WIDTH - 1, 2) + pow(2.0 * y / HEIGHT - 1, 2)) / 2;
            guint8 *pixel = &frame->pixels[y * WIDTH + x];
            *pixel = (guint8)(*pixel * (1 - out * percent / 100) + 0.5);
        }
    return stays_sure_of(article, rig, frame);
}

static gboolean bears_more_noise(const Article *article, Rig *rig, int percent)
{
    g_autoptr(Frame) frame = article_frame(article, 2);

    frame_paint(frame, frame_box(frame), 1, 0,
                percent / 100.0 * article->contrast * article->level);
    return stays_sure_of(article, rig, frame);
}

static gboolean bears_compression(const Article *article, Rig *rig, int quality)
{
    g_autoptr(Frame) frame = article_frame(article, 3);
    tjhandle coder = tjInitTransform();
    unsigned char *jpeg = NULL;
    unsigned long size = 0;

    ck_assert(tjCompress2(coder, frame->pixels, WIDTH, 0, HEIGHT, TJPF_GRAY, &jpeg, &size,
                          TJSAMP_GRAY, quality, 0) == 0);
    ck_assert(tjDecompress2(coder, jpeg, size, frame->pixels, WIDTH, 0, HEIGHT, TJPF_GRAY, 0) == 0);
    tjFree(jpeg);
    tjDestroy(coder);
    return stays_sure_of(article, rig, frame);
}

static gboolean sensitivity_scales_the_scores(const Article *article, Rig *rig, int unused)
{
    const FabBox hole = {60, 60, 14, 14};
    g_autoptr(Frame) frame = article_frame(article, 3);

    rig->decompose.history = FALSE;
    frame_paint(frame, hole, 0, 0, 0);
    const float score = rig_inspect(rig, &frame->image)->score;
    rig->segment.sensitivity = 0.9 / score;
    ck_assert(is_clean(rig_inspect(rig, &frame->image)));
    ck_assert_float_eq_tol(rig->findings->score, 0.9F, 1e-4F);
    rig->segment.sensitivity = 1.1 / score;
    if (!finds(rig, frame, hole))
        return FALSE;
    rig->segment.sensitivity = 100;
    return rig_inspect(rig, &article->fresh[0]->image)->defect_count > 0;
}

static gboolean smallest_size_drops_only_the_small(const Article *article, Rig *rig, int unused)
{
    const FabBox small = {60, 60, 10, 10}, thin = {250, 100, 5, 70};
    g_autoptr(Frame) frame = article_frame(article, 4);

    frame_paint(frame, small, 0, 0, 0);
    frame_paint(frame, thin, 0, 0, 0);
    if (!marked_within(rig_inspect(rig, &frame->image), small))
        return FALSE;
    rig->segment.min_size = 40;
    return marked_within(rig_inspect(rig, &frame->image), thin) &&
           !marked_within(rig->findings, small);
}

static gboolean finds_hole_at_block_size(const Article *article, Rig *rig, int size)
{
    const FabBox hole = {160, 96, 8 + size, 8 + size};
    g_autoptr(Frame) frame = article_frame(article, 5);

    rig->extract.block_size = size;
    rig->decompose.history = FALSE;
    if (!is_clean(rig_inspect(rig, &frame->image)))
        return FALSE;
    frame_paint(frame, hole, 0, 0, 0);
    return finds(rig, frame, hole);
}

void add_tests(TCase *tests)
{
    static const Trial trials[] = {
        TRIAL(clean_cloth_is_quiet, WITHOUT_RECIPE, 0),
        TRIAL(clean_cloth_is_quiet, WITH_RECIPE | ON_PLAIN, 0),
        TRIAL(finds_woven_flaw, EITHER_WAY, FAB_FLAW_SPOT),
        TRIAL(finds_woven_flaw, EITHER_WAY, FAB_FLAW_STAIN),
        TRIAL(finds_woven_flaw, EITHER_WAY, FAB_FLAW_HOLE),
        TRIAL(finds_woven_flaw, EITHER_WAY, FAB_FLAW_WARP),
        TRIAL(finds_woven_flaw, EITHER_WAY, FAB_FLAW_WEFT),
        TRIAL(a_strong_defect_has_no_echo, EITHER_WAY, 0),
        TRIAL(finds_flaw_at_yarn_size, WITH_RECIPE, 2),
        TRIAL(finds_flaw_at_yarn_size, WITH_RECIPE, 16),
        TRIAL(finds_flaw_at_yarn_size, WITH_RECIPE, 40),
        TRIAL(finds_speck_of_4_pixels, EITHER_WAY | ON_PLAIN, FALSE),
        TRIAL(finds_speck_of_4_pixels, EITHER_WAY, TRUE),
        TRIAL(finds_thin_line, EITHER_WAY, FALSE),
        TRIAL(finds_thin_line, WITH_RECIPE, TRUE),
        TRIAL(finds_thin_line, WITHOUT_RECIPE | ON_PLAIN, TRUE),
        TRIAL(finds_soft_stain, EITHER_WAY, 80),
        TRIAL(finds_soft_stain, WITH_RECIPE, 180),
        TRIAL(finds_soft_stain, WITHOUT_RECIPE | ON_PLAIN, 180),
        TRIAL(finds_bar, WITH_RECIPE | ON_PLAIN, 16),
        TRIAL(finds_bar, EITHER_WAY, 32),
        TRIAL(finds_bar, EITHER_WAY, 64),
        TRIAL(finds_defect_over_half_the_frame, WITH_RECIPE, FLATTER),
        TRIAL(finds_stain_over_one_side, EITHER_WAY, 0),
        TRIAL(finds_defects_at_the_border, EITHER_WAY | ON_PLAIN, 12),
        TRIAL(finds_defects_at_the_border, EITHER_WAY, 16),
        TRIAL(finds_line_near_the_border, WITH_RECIPE, 8),
        TRIAL(finds_line_near_the_border, WITHOUT_RECIPE | ON_PLAIN, 8),
        TRIAL(outline_follows_the_defect, EITHER_WAY, 0),
        TRIAL(finds_stain_of_colour_alone, WITHOUT_RECIPE, FAB_COLOUR_RGB),
        TRIAL(finds_stain_of_colour_alone, WITHOUT_RECIPE, FAB_COLOUR_YUV),
        TRIAL(bears_vignetting, WITH_RECIPE, 30),
        TRIAL(bears_vignetting, WITHOUT_RECIPE | ON_PLAIN, 20),
        TRIAL(bears_more_noise, WITH_RECIPE, 20),
        TRIAL(bears_more_noise, WITHOUT_RECIPE | ON_PLAIN, 30),
        TRIAL(bears_compression, WITHOUT_RECIPE, 50),
        TRIAL(bears_compression, WITH_RECIPE, 70),
        TRIAL(sensitivity_scales_the_scores, WITH_RECIPE, 0),
        TRIAL(smallest_size_drops_only_the_small, WITH_RECIPE, 0),
        TRIAL(finds_hole_at_block_size, WITHOUT_RECIPE, 8),
        TRIAL(finds_hole_at_block_size, WITHOUT_RECIPE, 32),
    };
    add_trials(tests, trials, G_N_ELEMENTS(trials));
}
