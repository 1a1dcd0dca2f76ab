/* One record for each physical defect, and the alarms. */
#include "engine/roll/grade.h"
#include "rig.h"
#include "tests/engine/suite.h"

#define CLOTH ((FabSimulatorSettings){.seed = 1, .width = 192, .height = 160})

static void assert_defect(const FabRoll *roll, int index, const char *kind, FabPatch expected)
{
    ck_assert_int_gt(roll->defects->len, index);
    const FabRollDefect *defect = DEFECT(roll, index);
    ck_assert_str_eq(defect->kind, kind);
    ck_assert_double_eq_tol(defect->patch.x, expected.x, 1.1);
    ck_assert_double_eq_tol(defect->patch.y, expected.y, 1.1);
    ck_assert_double_eq_tol(defect->patch.width, expected.width, 1.1);
    ck_assert_double_eq_tol(defect->patch.length, expected.length, 1.1);
    ck_assert(g_str_has_prefix(defect->picture, "/9j/")); /* a JPEG */
}

/* In each direction, and last by line scan, where frames cut the defects. */
START_TEST(each_defect_is_one_record)
{
    g_autoptr(Rig) rig = rig_new(CLOTH);
    rig->settings.line_scan = _i == 4;
    rig->direction = FAB_DIRECTION_UP + _i % 4;
    rig_plant(rig, FAB_FLAW_SPOT, 20, 30, 12, 12);
    rig_plant(rig, FAB_FLAW_HOLE, 100, 150, 20, 20);
    rig_plant(rig, FAB_FLAW_WEFT, 10, 318, 170, 6);
    rig_plant(rig, FAB_FLAW_WARP, 60, 400, 6, 400);
    rig_plant(rig, FAB_FLAW_STAIN, 100, 840, 70, 80);
    rig_scroll(rig, 0, 960, _i == 4 ? 160 : 30);

    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_int_eq(roll->defects->len, 5);
    assert_defect(roll, 0, "spot", (FabPatch){10, 15, 6, 6});
    assert_defect(roll, 1, "hole", (FabPatch){50, 75, 10, 10});
    assert_defect(roll, 2, "weft", (FabPatch){5, 159, 85, 3});
    assert_defect(roll, 3, "warp", (FabPatch){30, 200, 3, 200});
    assert_defect(roll, 4, "area", (FabPatch){50, 420, 35, 40});
    ck_assert_int_eq(rig_count(rig, "\"final\":true"), 5);
    ck_assert_int_eq(rig_count(rig, "\"alarm\""), 0);
}
END_TEST

START_TEST(backing_up_finds_the_same_defect)
{
    g_autoptr(Rig) rig = rig_new(CLOTH);
    rig_plant(rig, FAB_FLAW_SPOT, 50, 200, 12, 12);
    rig_scroll(rig, 0, 600, 40);
    rig_scroll(rig, 600, 80, -40);
    rig_scroll(rig, 80, 800, 40);
    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_int_eq(roll->defects->len, 1);
    assert_defect(roll, 0, "spot", (FabPatch){25, 100, 6, 6});
    ck_assert_double_eq_tol(roll->extent.length, 480, 1.1);
}
END_TEST

START_TEST(pieces_that_meet_become_one)
{
    g_autoptr(Rig) rig = rig_new(CLOTH);
    rig_plant(rig, FAB_FLAW_WARP, 40, 200, 6, 100);
    rig_plant(rig, FAB_FLAW_WARP, 120, 200, 6, 100);
    rig_plant(rig, FAB_FLAW_WEFT, 40, 300, 86, 6);
    rig_scroll(rig, 0, 400, 40);
    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_int_eq(rig_count(rig, "\"joined\""), 1);
    ck_assert_int_eq(roll->defects->len, 1);
    assert_defect(roll, 0, "area", (FabPatch){20, 100, 43, 53});
}
END_TEST

START_TEST(dirt_on_the_lens_is_one_defect_and_no_stop)
{
    g_autoptr(Rig) rig = rig_new(CLOTH);
    rig->dirt = (FabBox){60, 70, 8, 8};
    rig_scroll(rig, 0, 800, 40);
    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_int_eq(roll->defects->len, 1);
    ck_assert_double_eq_tol(roll->extent.length, 480, 1.1);
}
END_TEST

START_TEST(a_running_defect_alarms_as_it_happens_and_spans_a_drop)
{
    g_autoptr(Rig) rig = rig_new(CLOTH);
    rig->settings.line_scan = TRUE;
    rig_plant(rig, FAB_FLAW_WARP, 90, 100, 6, 4400);
    rig_scroll(rig, 0, 320, 160);
    ck_assert_int_eq(rig_count(rig, "\"severe\""), 0);
    rig_show(rig, 480); /* 270 mm */
    ck_assert_int_eq(rig_count(rig, "\"severe\""), 1);
    rig_scroll(rig, 640, 1920, 160);
    ck_assert_int_eq(rig_count(rig, "\"running\""), 0);
    rig_show(rig, 2080); /* 1,070 mm */
    ck_assert_int_eq(rig_count(rig, "\"running\""), 1);
    rig->missed = 1;
    rig_scroll(rig, 2400, 4800, 160);

    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_int_eq(rig_count(rig, "\"record\":\"alarm\""), 2);
    ck_assert_int_eq(roll->defects->len, 1);
    assert_defect(roll, 0, "warp", (FabPatch){45, 50, 3, 2200});
    ck_assert_int_eq(ASSESS(roll).points, 12);
}
END_TEST

START_TEST(only_even_spacing_in_one_lane_repeats)
{
    static const int rows[][4] = {
        {100, 400, 700, 1000}, {100, 400, 750, 1000}, {100, 400, 700, 1000}};
    g_autoptr(Rig) rig = rig_new(CLOTH);
    rig->settings.line_scan = TRUE;
    for (int i = 0; i < 4; i++)
        rig_plant(rig, FAB_FLAW_SPOT, _i == 2 ? 20 + 40 * i : 20, rows[_i][i], 10, 10);
    rig_scroll(rig, 0, 1120, 160);
    ck_assert_int_eq(rig_count(rig, "\"repeating\""), _i == 0);
    ck_assert_int_eq(rig_count(rig, "\"period_mm\":150.0"), _i == 0);
}
END_TEST

START_TEST(a_high_score_is_severe_if_asked)
{
    g_autoptr(Rig) rig = rig_new(CLOTH);
    rig->settings.alarm_score = _i ? 2.5 : 3.5;
    rig_plant(rig, FAB_FLAW_SPOT, 50, 50, 10, 10);
    rig_scroll(rig, 0, 40, 10);
    ck_assert_int_eq(rig_count(rig, "\"severe\""), _i);
}
END_TEST

START_TEST(lint_in_one_view_costs_nothing)
{
    g_autoptr(Rig) rig = rig_new(CLOTH);
    rig_plant(rig, FAB_FLAW_SPOT, 50, 400, 10, 10);
    rig_scroll(rig, 0, 180, 20);
    rig->dirt = (FabBox){100, 70, 8, 8};
    rig_show(rig, 200);
    rig->dirt.width = 0;
    rig_scroll(rig, 220, 600, 20);

    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_int_eq(roll->defects->len, 2);
    ck_assert_str_eq(DEFECT(roll, 0)->kind, "lint");
    ck_assert_int_eq(ASSESS(roll).points, 1);
}
END_TEST

/* Along the roll, and across it. A spot in the same lane is another defect. */
START_TEST(a_line_that_fades_and_returns_is_one)
{
    g_autoptr(Rig) rig = rig_new(CLOTH);
    rig->settings.line_scan = TRUE;
    for (int i = 0; i < 3; i++)
        if (_i)
            rig_plant(rig, FAB_FLAW_WEFT, 4 + 80 * i, 200, 22, 4);
        else
            rig_plant(rig, FAB_FLAW_WARP, 90, 100 + 330 * i, 4, 120);
    rig_plant(rig, FAB_FLAW_SPOT, 86, 1000, 12, 12);
    rig_scroll(rig, 0, 1600, 160);

    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_int_eq(roll->defects->len, 2);
    assert_defect(roll, 0, _i ? "weft" : "warp",
                  _i ? (FabPatch){2, 100, 91, 2} : (FabPatch){45, 50, 2, 390});
}
END_TEST

/* It stands while the line does, or while the line runs on. */
START_TEST(an_encoder_that_sticks_is_told_from_a_stop)
{
    g_autoptr(Rig) rig = rig_new(CLOTH);
    for (int i = 0; i < 30; i++) {
        const int counted = 40 * MIN(i, 15);
        rig->encoder = counted * rig->settings.mm_per_pixel;
        rig_show(rig, _i ? 40 * i : counted);
    }
    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_int_eq(ASSESS(roll).grade, _i ? FAB_GRADE_INCOMPLETE : FAB_GRADE_PASS);
    ck_assert_int_eq(rig_count(rig, "\"not-vouched\",\"reason\":\"encoder-stuck\""), _i);
}
END_TEST

START_TEST(points_follow_size)
{
    static const struct {
        double size;
        FabNature nature;
        int points;
    } cases[] = {{1, FAB_NATURE_MARK, 1},     {75, FAB_NATURE_MARK, 1},
                 {75.1, FAB_NATURE_MARK, 2},  {150, FAB_NATURE_MARK, 2},
                 {230, FAB_NATURE_MARK, 3},   {150.1, FAB_NATURE_MARK, 3},
                 {230.1, FAB_NATURE_MARK, 4}, {730, FAB_NATURE_MARK, 4},
                 {25, FAB_NATURE_HOLE, 2},    {25.1, FAB_NATURE_HOLE, 4}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        FabPatch along = {0, 500, 1, cases[i].size}, across = {0, 500, cases[i].size, 1};
        ck_assert_int_eq(fab_points_of(along, cases[i].nature, 1000), cases[i].points);
        ck_assert_int_eq(fab_points_of(across, cases[i].nature, 1000), cases[i].points);
    }
    FabPatch running = {0, 950, 2, 1900};
    ck_assert_int_eq(fab_points_of(running, FAB_NATURE_MARK, FAB_MM_PER_METRE), 8);
    running.y = 760;
    ck_assert_int_eq(fab_points_of(running, FAB_NATURE_MARK, FAB_MM_PER_METRE), 12);
    running = (FabPatch){0, 550, 2, 650};
    ck_assert_int_eq(fab_points_of(running, FAB_NATURE_MARK, FAB_MM_PER_METRE), 4);
    ck_assert_int_eq(fab_points_of(running, FAB_NATURE_MARK, FAB_MM_PER_YARD), 8);
    running = (FabPatch){0, 850, 2, 300}; /* over 230 mm in neither metre */
    ck_assert_int_eq(fab_points_of(running, FAB_NATURE_MARK, FAB_MM_PER_METRE), 4);
    ck_assert_int_eq(fab_points_of(running, FAB_NATURE_NARROW, FAB_MM_PER_METRE), 8);
}
END_TEST

static void score(FabScorecard *card, FabPatch patch, FabNature nature)
{
    fab_scorecard_add(card, patch, nature, fab_points_by_size(patch, nature));
}

START_TEST(no_metre_has_more_than_four_points)
{
    g_autoptr(FabScorecard) card = fab_scorecard_new(FAB_MM_PER_METRE);
    for (int i = 0; i < 9; i++)
        score(card, (FabPatch){0, 10 + 100 * i, 5, 5}, FAB_NATURE_MARK);
    ck_assert_int_eq(fab_scorecard_total(card), 4);
    score(card, (FabPatch){0, 1200, 100, 5}, FAB_NATURE_MARK);
    score(card, (FabPatch){0, 5200, 5, 5}, FAB_NATURE_HOLE);
    ck_assert_int_eq(fab_scorecard_total(card), 8);
    score(card, (FabPatch){0, 700, 2, 1600}, FAB_NATURE_MARK);
    ck_assert_int_eq(fab_scorecard_total(card), 14);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_defect_is_one_record, 0, 5);
    tcase_add_test(tests, backing_up_finds_the_same_defect);
    tcase_add_test(tests, pieces_that_meet_become_one);
    tcase_add_test(tests, dirt_on_the_lens_is_one_defect_and_no_stop);
    tcase_add_test(tests, a_running_defect_alarms_as_it_happens_and_spans_a_drop);
    tcase_add_loop_test(tests, only_even_spacing_in_one_lane_repeats, 0, 3);
    tcase_add_loop_test(tests, a_high_score_is_severe_if_asked, 0, 2);
    tcase_add_test(tests, lint_in_one_view_costs_nothing);
    tcase_add_loop_test(tests, a_line_that_fades_and_returns_is_one, 0, 2);
    tcase_add_loop_test(tests, an_encoder_that_sticks_is_told_from_a_stop, 0, 2);
    tcase_add_test(tests, points_follow_size);
    tcase_add_test(tests, no_metre_has_more_than_four_points);
}
