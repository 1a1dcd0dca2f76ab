/* Frames that are not all cloth. What was not inspected must never pass for clean. */
#include "trials.h"

#define MARGIN 48

static double black_level(const Article *article)
{
    return article->level * article_gain(article, 0.5, 4);
}

/* Wandering selvedges on a dark table, left and right or, turned, top and bottom. */
static gboolean inspects_up_to_the_selvedge(const Article *article, Rig *rig, int turn)
{
    FabSimulatorSettings cloth = article->cloth;
    const FabFlaw hole = {FAB_FLAW_HOLE, 100, MARGIN + 32, 16, 16};
    Frame *frames[LEARNT_FRAMES + 2];

    cloth.margin = MARGIN;
    for (int i = 0; i < LEARNT_FRAMES + 2; i++) {
        g_autoptr(Frame) frame =
            frame_weave_flawed(&cloth, 3 * i, i > LEARNT_FRAMES ? hole : (FabFlaw){0});
        frames[i] = frame_turn(frame, turn);
    }
    g_autoptr(FabRecipe) recipe =
        rig->decompose.recipe ? rig_learn(rig, frames, LEARNT_FRAMES) : NULL;
    g_autoptr(Rig) own = rig_new(recipe);
    gboolean passed = is_clean(rig_inspect(own, &frames[LEARNT_FRAMES]->image)) &&
                      is_found(rig_inspect(own, &frames[LEARNT_FRAMES + 1]->image),
                               box_turn(flaw_box(hole), article->fresh[0], turn));

    for (gsize i = 0; i < G_N_ELEMENTS(frames); i++)
        frame_free(frames[i]);
    return passed;
}

enum {
    TABLE = 15,
    GREY_BELT = 100,
    BACK_LIGHT = 255
};

/* An edge that slants by 30 pixels, on each side in turn. */
static gboolean leaves_out_background(const Article *article, Rig *rig, int level)
{
    const int turn = (int[]){0, 1, 4, 5}[article->number / 2 % 4];
    const FabBox hole = {200, 120, 14, 14};
    g_autoptr(Frame) frame = article_frame(article, 0);

    for (int y = 0; y < HEIGHT; y++)
        frame_paint(frame, (FabBox){0, y, 70 + 30 * y / HEIGHT, 1}, 0, level,
                    level < 255 ? 0.7 : 0);
    frame_paint(frame, hole, 0, black_level(article), 0);
    g_autoptr(Frame) turned = frame_turn(frame, turn);
    const FabFindings *findings = rig_inspect(rig, &turned->image);
    return is_found(findings, box_turn(hole, frame, turn)) &&
           findings->cloth.width * findings->cloth.height <= (WIDTH - 64) * HEIGHT;
}

static gboolean keeps_to_the_region(const Article *article, Rig *rig, int unused)
{
    const FabBox region = {101, 53, 205, 171}, inside = {270, 190, 14, 14};
    g_autoptr(Frame) frame = article_frame(article, 1);

    frame_paint(frame, inside, 0, black_level(article), 0);
    frame_paint(frame, (FabBox){region.x - 14, 100, 14, 14}, 0, 0, 0);
    frame_paint(frame, (FabBox){150, region.y + region.height, 14, 14}, 0, 255, 0);
    rig->extract.region = region;
    const FabFindings *findings = rig_inspect(rig, &frame->image);
    return is_found(findings, inside) && !memcmp(&findings->cloth, &region, sizeof region);
}

/* As when a frame is cut short in transport, or a lamp fails. */
static gboolean tells_of_a_half_black_frame(const Article *article, Rig *rig, int percent)
{
    const int rows = HEIGHT * percent / 100;
    const FabBox black = {0, HEIGHT - rows, WIDTH, rows};
    g_autoptr(Frame) frame = article_frame(article, 2);

    rig_inspect(rig, &article->fresh[0]->image);
    frame_paint(frame, black, 0, 0, 0);
    const FabFindings *findings = rig_inspect(rig, &frame->image);
    if (findings->verdict != FAB_VERDICT_INSPECTED ||
        marked_within(findings, black) > WIDTH * rows / 2)
        return TRUE;
    return findings->notices & FAB_NOTICE_COVERAGE &&
           findings->cloth.y + findings->cloth.height <= black.y;
}

static gboolean tells_of_a_burnt_out_patch(const Article *article, Rig *rig, int unused)
{
    const FabBox patch = {40, 30, 300, 190};
    g_autoptr(Frame) frame = article_frame(article, 3);

    frame_paint(frame, patch, 0, 255, 0);
    return !is_clean(rig_inspect(rig, &frame->image)) ||
           rig->findings->notices & FAB_NOTICE_COVERAGE;
}

START_TEST(a_frame_without_cloth_says_why)
{
    const struct {
        double level, noise;
        FabVerdict verdict;
    } cases[] = {
        {0, 0, FAB_VERDICT_TOO_DARK},   {2, 1.5, FAB_VERDICT_TOO_DARK},
        {16, 0, FAB_VERDICT_TOO_DARK},  {255, 0, FAB_VERDICT_SATURATED},
        {128, 0, FAB_VERDICT_NO_CLOTH}, {128, 1.5, FAB_VERDICT_NO_CLOTH},
        {220, 3, FAB_VERDICT_NO_CLOTH},
    };
    g_autoptr(Rig) rig = rig_new(NULL);
    g_autoptr(Frame) frame = frame_new(WIDTH, HEIGHT);

    frame_paint(frame, frame_box(frame), 0, cases[_i].level, cases[_i].noise);
    ck_assert_int_eq(rig_inspect(rig, &frame->image)->verdict, cases[_i].verdict);
}
END_TEST

START_TEST(a_noisy_table_is_no_cloth)
{
    g_autoptr(Rig) rig = rig_new(NULL);
    g_autoptr(Frame) frame = frame_new(WIDTH, HEIGHT);

    frame_paint(frame, frame_box(frame), 0, _i ? 100 : 30, _i ? 4 : 1.5);
    ck_assert_int_eq(rig_inspect(rig, &frame->image)->verdict, FAB_VERDICT_NO_CLOTH);
}
END_TEST

START_TEST(a_region_outside_the_frame_is_not_inspected)
{
    const FabBox regions[] = {{WIDTH, 0}, {0, G_MAXINT, G_MAXINT, G_MAXINT}, {10, 10, 31, 100}};
    const FabSimulatorSettings cloth = cloth_number(0, WIDTH, HEIGHT);
    g_autoptr(Frame) frame = frame_weave(&cloth, 0);
    g_autoptr(Rig) rig = rig_new(NULL);

    rig->extract.region = regions[_i];
    ck_assert_int_eq(rig_inspect(rig, &frame->image)->verdict, FAB_VERDICT_TOO_SMALL);
}
END_TEST

void add_tests(TCase *tests)
{
    static const Trial trials[] = {
        TRIAL(inspects_up_to_the_selvedge, EITHER_WAY, 0),
        TRIAL(inspects_up_to_the_selvedge, EITHER_WAY, 5),
        TRIAL(leaves_out_background, WITHOUT_RECIPE, TABLE),
        TRIAL(leaves_out_background, WITHOUT_RECIPE, GREY_BELT),
        TRIAL(leaves_out_background, WITHOUT_RECIPE, BACK_LIGHT),
        TRIAL(keeps_to_the_region, EITHER_WAY, 0),
        TRIAL(tells_of_a_half_black_frame, EITHER_WAY, 10),
        TRIAL(tells_of_a_half_black_frame, EITHER_WAY, 50),
        TRIAL(tells_of_a_half_black_frame, EITHER_WAY, 85),
        TRIAL(tells_of_a_burnt_out_patch, EITHER_WAY, 0),
    };
    add_trials(tests, trials, G_N_ELEMENTS(trials));
    tcase_add_loop_test(tests, a_frame_without_cloth_says_why, 0, 7);
    tcase_add_loop_test(tests, a_noisy_table_is_no_cloth, 0, 2);
    tcase_add_loop_test(tests, a_region_outside_the_frame_is_not_inspected, 0, 3);
}
