/* What must hold of any frame, tried on seeded random ones. */
#include "compare.h"
#include "rig.h"

#include "engine/base/error.h"
#include "engine/detect/inspector.h"

enum {
    WIDTH = 200,
    HEIGHT = 148,
    SEEDS = 8
};

typedef struct {
    FabRandom random;
    Frame *frame;
    FabBox hole;
    Rig *rig; /* takes each frame alone */
} Case;

static Case case_new(int seed)
{
    const FabSimulatorSettings cloth = cloth_number(seed, WIDTH, HEIGHT);
    Case c = {fab_random_stream(14, seed), .rig = rig_new(NULL)};
    FabFlaw hole = {FAB_FLAW_HOLE, random_between(&c.random, 40, HEIGHT - 60)};

    hole.x = random_between(&c.random, 40, WIDTH - 60);
    hole.width = random_between(&c.random, 16, 24);
    hole.height = random_between(&c.random, 16, 24);
    c.frame = frame_weave_flawed(&cloth, 0, hole);
    c.hole = flaw_box(hole);
    c.rig->decompose.history = FALSE;
    return c;
}

static void case_clear(Case *c)
{
    frame_free(c->frame);
    rig_free(c->rig);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)

/* The strongest defect, less its mask. */
static FabDefect strongest(Case *c, const FabImage *image)
{
    const FabFindings *findings = rig_inspect(c->rig, image);
    ck_assert_int_gt(findings->defect_count, 0);
    return findings->defects[0];
}

static void assert_same_box(FabBox found, FabBox expected, int pixels)
{
    assert_near(found.x, expected.x, pixels);
    assert_near(found.y, expected.y, pixels);
    assert_near(found.x + found.width, expected.x + expected.width, pixels);
    assert_near(found.y + found.height, expected.y + expected.height, pixels);
}

START_TEST(a_turn_moves_the_defect_with_it)
{
    g_auto(Case) c = case_new(_i);
    const FabDefect upright = strongest(&c, &c.frame->image);

    assert_same_box(upright.box, c.hole, 8);
    for (int turn = 1; turn < 8; turn++) {
        g_autoptr(Frame) turned = frame_turn(c.frame, turn);
        assert_same_box(strongest(&c, &turned->image).box, box_turn(upright.box, c.frame, turn), 8);
    }
}
END_TEST

START_TEST(a_shift_moves_the_defect_with_it)
{
    g_auto(Case) c = case_new(_i);
    const FabDefect unmoved = strongest(&c, &c.frame->image);

    for (int i = 0; i < 3; i++) {
        const int x = fab_random_below(&c.random, 32), y = fab_random_below(&c.random, 32);
        const FabImage part =
            fab_image_grey(c.frame->pixels + y * WIDTH + x, WIDTH - x, HEIGHT - y, WIDTH);
        FabBox box = strongest(&c, &part).box;
        box.x += x;
        box.y += y;
        assert_same_box(box, unmoved.box, 8);
    }
}
END_TEST

/* Rounding to 8 bits again may tip a score that is close to the threshold. */
static int clear_defects(const FabFindings *findings)
{
    int count = 0;
    while (count < findings->defect_count && findings->defects[count].score > 1.2F)
        count++;
    return count;
}

START_TEST(gain_changes_no_defect)
{
    g_auto(Case) c = case_new(_i);
    const FabDefect bright = strongest(&c, &c.frame->image);
    const int count = c.rig->findings->defect_count, clear = clear_defects(c.rig->findings);

    frame_paint(c.frame, frame_box(c.frame), fab_uniform(&c.random, 0.4F, 0.9F), 0, 0);
    const FabDefect dim = strongest(&c, &c.frame->image);
    ck_assert_int_ge(c.rig->findings->defect_count, clear);
    ck_assert_int_le(clear_defects(c.rig->findings), count);
    assert_same_box(dim.box, bright.box, 4);
    assert_near(dim.score, bright.score, 0.2 * bright.score);
}
END_TEST

static void assert_same_result(Case *c, const FabImage *image, double tolerance)
{
    const FabDefect expected = strongest(c, &c->frame->image);
    const int count = c->rig->findings->defect_count;
    const FabDefect found = strongest(c, image);

    ck_assert_int_eq(c->rig->findings->defect_count, count);
    assert_same_box(found.box, expected.box, tolerance > 0 ? 4 : 0);
    assert_near(found.score, expected.score, tolerance * expected.score);
}

static FabImage deepen(const Frame *frame, int bits, FabDepth depth, guint16 *pixels)
{
    for (int i = 0; i < frame->width * frame->height; i++) {
        const guint16 value = frame->pixels[i] * ((1 << bits) - 1) / 255;
        pixels[i] = depth == FAB_DEPTH_16_LE ? GUINT16_TO_LE(value) : GUINT16_TO_BE(value);
    }
    return (FabImage){frame->width,
                      frame->height,
                      FAB_COLOUR_GREY,
                      depth,
                      {{(guint8 *)pixels, 2 * frame->width, 2}}};
}

START_TEST(any_depth_in_16_bits_needs_no_setting)
{
    const int bits = 10 + _i / 2 * 2;
    const FabDepth depth = FAB_DEPTH_16_LE + _i % 2;
    g_auto(Case) c = case_new(_i);
    g_autofree guint16 *pixels = g_new(guint16, WIDTH * HEIGHT);
    const FabImage image = deepen(c.frame, bits, depth, pixels);

    assert_same_result(&c, &image, 0.05);
    for (int level = 0; level <= 255; level += 255) {
        frame_paint(c.frame, frame_box(c.frame), 0, level, 0);
        deepen(c.frame, bits, depth, pixels);
        ck_assert_int_eq(rig_inspect(c.rig, &image)->verdict,
                         level ? FAB_VERDICT_SATURATED : FAB_VERDICT_TOO_DARK);
    }
}
END_TEST

/* With the lamp off, a sensor gives its black level and a little noise. */
START_TEST(darkness_is_not_inspected_at_any_depth)
{
    g_auto(Case) c = case_new(0);
    g_autofree guint16 *pixels = g_new(guint16, WIDTH * HEIGHT);

    frame_paint(c.frame, frame_box(c.frame), 0, 3, 0.8);
    const FabImage image = deepen(c.frame, 8 + 2 * _i, FAB_DEPTH_16_LE, pixels);
    ck_assert_int_ne(rig_inspect(c.rig, &image)->verdict, FAB_VERDICT_INSPECTED);
}
END_TEST

START_TEST(grey_sent_as_rgb_changes_nothing)
{
    g_auto(Case) c = case_new(_i);
    const FabChannel grey = c.frame->image.channels[0];

    assert_same_result(
        &c, &(FabImage){WIDTH, HEIGHT, FAB_COLOUR_RGB, FAB_DEPTH_8, {grey, grey, grey}}, 0);
}
END_TEST

static void assert_same_scores(const Rig *rig, const float *expected, double tolerance)
{
    g_autofree float *scores = rig_scores(rig);
    for (int i = 0; i < rig->findings->width * rig->findings->height; i++)
        assert_near(scores[i], expected[i], tolerance * (1 + expected[i]));
}

START_TEST(threads_and_earlier_frames_change_no_bit)
{
    g_auto(Case) c = case_new(_i);
    g_auto(Case) other = case_new(_i + 1);
    g_autoptr(Frame) turned = frame_turn(other.frame, 4);

    rig_inspect(c.rig, &c.frame->image);
    g_autofree float *scores = rig_scores(c.rig);
    other.rig->extract.threads = other.rig->decompose.threads = 2 + _i;
    rig_inspect(other.rig, &turned->image);
    rig_inspect(other.rig, &c.frame->image);
    assert_same_scores(other.rig, scores, 0);
}
END_TEST

START_TEST(every_cpu_level_gives_the_same_result)
{
    g_auto(Case) c = case_new(_i);
    const FabDefect best = strongest(&c, &c.frame->image);
    g_autofree float *scores = rig_scores(c.rig);

    for (FabCpuLevel level = 0; level < fab_cpu_best(); level++) {
        fab_cpu_force(level);
        assert_same_box(strongest(&c, &c.frame->image).box, best.box, 1);
        assert_same_scores(c.rig, scores, 0.01);
    }
}
END_TEST

/* Rows that end where the memory does, so that a sanitizer sees a step past either end. */
static FabImage lay_out(const Frame *frame, FabRandom *random, guint8 **memory)
{
    const int step = random_between(random, 1, 4);
    const int stride = frame->width * step + fab_random_below(random, 40);
    const gsize size = (frame->height - 1) * stride + (frame->width - 1) * step + 1;
    const gboolean upwards = fab_chance(random, 0.3F);
    FabImage image = frame->image;

    *memory = memset(g_malloc(size), 0xee, size);
    guint8 *top = *memory + (upwards ? (frame->height - 1) * stride : 0);
    image.channels[0] = (FabChannel){top, upwards ? -stride : stride, step};
    for (int y = 0; y < frame->height; y++)
        for (int x = 0; x < frame->width; x++)
            top[y * image.channels[0].row_stride + x * step] = frame->pixels[y * frame->width + x];
    return image;
}

/* One stream, whose size, layout and settings change with every frame. */
START_TEST(any_size_and_stride_is_safe)
{
    g_autoptr(Rig) rig = rig_new(NULL);
    g_autoptr(Rig) packed = rig_new(NULL);

    for (int i = 0; i < 25; i++) {
        FabRandom random = fab_random_stream(15 + _i, i);
        const int width = (int)fab_log_uniform(&random, i % 8 ? 30 : 1, i % 8 == 1 ? 1200 : 130);
        const int height =
            (int)fab_log_uniform(&random, i % 8 == 2 ? 1 : 30, width > 130 ? 40 : 130);
        FabSimulatorSettings cloth = cloth_number(25 * _i + i, width, height);
        cloth.flaw_spacing = 50;
        cloth.margin = fab_chance(&random, 0.3F) ? width / 4 : 0;
        g_autoptr(Frame) woven = frame_weave(&cloth, 0);
        g_autoptr(Frame) frame = frame_turn(woven, fab_random_below(&random, 8));
        g_autofree guint8 *memory = NULL;
        const FabImage image = lay_out(frame, &random, &memory);

        rig->extract.block_size = fab_chance(&random, 0.3F) ? 8 << i % 4 : 4;
        rig->extract.region.x = fab_chance(&random, 0.3F) ? fab_random_below(&random, 9) : 0;
        rig->extract.find_cloth = fab_chance(&random, 0.7F);
        rig->decompose.standardise = i != 12;
        rig->segment.threshold = fab_chance(&random, 0.1F);
        rig->segment.sensitivity = fab_log_uniform(&random, 0.5F, 10);
        packed->extract = rig->extract;
        packed->decompose = rig->decompose;
        packed->segment = rig->segment;

        const FabFindings *findings = rig_inspect(rig, &image);
        if (MIN(width, height) < FAB_MIN_SIDE)
            ck_assert_int_eq(findings->verdict, FAB_VERDICT_TOO_SMALL);
        ck_assert_int_eq(rig_inspect(packed, &frame->image)->defect_count, findings->defect_count);
        g_autofree float *scores = rig_scores(packed);
        assert_same_scores(rig, scores, 0);
    }
}
END_TEST

START_TEST(an_oversized_frame_is_refused_unread)
{
    const int sizes[][2] = {{FAB_MAX_SIDE + 1, 64}, {64, G_MAXINT}, {FAB_MAX_SIDE, FAB_MAX_SIDE}};
    const FabImage image = fab_image_grey(NULL, sizes[_i][0], sizes[_i][1], 0);
    g_autoptr(Rig) rig = rig_new(NULL);
    g_autoptr(GError) error = NULL;

    ck_assert_ptr_null(rig_try(rig, &image, &error));
    ck_assert(g_error_matches(error, FAB_ERROR, FAB_ERROR_LIMIT));
}
END_TEST

START_TEST(the_one_call_gives_what_the_three_stages_do)
{
    g_auto(Case) c = case_new(_i);
    g_autoptr(FabInspector) inspector = fab_inspector_new();
    FabInspectorSettings settings = FAB_INSPECTOR_DEFAULTS;
    guint8 mask[WIDTH * HEIGHT];

    settings.stream = c.rig->decompose.history = _i % 2;
    for (int frame = 0; frame < 3; frame++) {
        g_autoptr(FabFindings) findings =
            fab_inspector_run(inspector, &c.frame->image, &settings, NULL, NULL);
        ck_assert_float_eq(findings->score, rig_inspect(c.rig, &c.frame->image)->score);
        fab_findings_draw_mask(findings, mask);
    }
    int marked = 0;
    for (gsize i = 0; i < sizeof mask; i++)
        marked += mask[i] == 255;
    ck_assert_int_gt(marked, 0);
    ck_assert_int_eq(marked, marked_within(c.rig->findings, frame_box(c.frame)));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_one_call_gives_what_the_three_stages_do, 0, 2);
    tcase_add_loop_test(tests, a_turn_moves_the_defect_with_it, 0, SEEDS);
    tcase_add_loop_test(tests, a_shift_moves_the_defect_with_it, 0, SEEDS);
    tcase_add_loop_test(tests, gain_changes_no_defect, 0, SEEDS);
    tcase_add_loop_test(tests, any_depth_in_16_bits_needs_no_setting, 0, 8);
    tcase_add_loop_test(tests, darkness_is_not_inspected_at_any_depth, 0, 5);
    tcase_add_loop_test(tests, grey_sent_as_rgb_changes_nothing, 0, 2);
    tcase_add_loop_test(tests, threads_and_earlier_frames_change_no_bit, 0, 2);
    tcase_add_loop_test(tests, every_cpu_level_gives_the_same_result, 0, 4);
    tcase_add_loop_test(tests, any_size_and_stride_is_safe, 0, SEEDS);
    tcase_add_loop_test(tests, an_oversized_frame_is_refused_unread, 0, 3);
}
