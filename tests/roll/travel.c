/* Following the cloth: how far it went, and which stretches were missed. */
#include <math.h>

#include "engine/base/cpu.h"
#include "rig.h"
#include "tests/engine/suite.h"

#define CLOTH(...) ((FabSimulatorSettings){.width = 192, .height = 160, __VA_ARGS__})

static void assert_gap(const FabRoll *roll, int index, double from, double to, const char *reason,
                       gboolean exact)
{
    ck_assert_int_gt(roll->gaps->len, index);
    ck_assert_str_eq(GAP(roll, index)->reason, reason);
    ck_assert_int_eq(GAP(roll, index)->exact, exact);
    ck_assert_double_eq_tol(GAP(roll, index)->patch.y, from, 1.1);
    ck_assert_double_eq_tol(GAP(roll, index)->patch.length, to - from, 1.1);
}

/* Starts, jolts, a stop, a crawl and a step back, on every weave, direction and CPU level. */
START_TEST(travel_is_measured_from_the_pictures)
{
    static const int steps[] = {0, 0, 3, 9, 20, 31, 47, 60, 24, 88, 90, 40, 12, 0,  0,  0,
                                1, 1, 0, 1, 2,  -7, -7, 0,  70, 72, 8,  16, 16, 16, 64, 33};
    fab_cpu_force(_i % (fab_cpu_best() + 1));
    g_autoptr(Rig) rig =
        rig_new(CLOTH(.seed = _i, .weave = FAB_WEAVE_PLAIN + _i % 5, .light_drift = 0.1));
    rig->direction = FAB_DIRECTION_UP + _i % 4;
    gint64 y = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(steps); i++)
        rig_show(rig, y += steps[i]);

    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_double_eq_tol(roll->extent.length, (y + 160) * 0.5, 1.1);
    ck_assert_double_eq(roll->extent.width, 96);
    ck_assert_int_eq(roll->gaps->len, 0);
}
END_TEST

START_TEST(a_step_of_whole_periods_is_no_stop)
{
    g_autoptr(Rig) rig = rig_new(CLOTH(.seed = _i, .weave = FAB_WEAVE_PLAIN, .yarn_size = 4));
    rig_scroll(rig, 0, 0, 1);
    rig_scroll(rig, 0, 640, 32);
    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_double_eq_tol(roll->extent.length, 400, 1.1);
}
END_TEST

/* This print repeats every 53 pixels, so each sudden change of speed has a false match near it. */
START_TEST(a_print_hides_no_stop)
{
    g_autoptr(Rig) rig = rig_new((FabSimulatorSettings){
        .seed = 3016, .width = 640, .height = 480, .design = FAB_DESIGN_PRINT});
    gint64 y = 0;
    for (int speed = 160; speed < 400; speed += 53)
        for (int i = 0; i < 9; i++)
            rig_show(rig, y += i < 6 && (y > 0 || i > 0) ? speed : 0);
    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_double_eq_tol(roll->extent.length, (y + 480) * 0.5, 3);
}
END_TEST

START_TEST(a_long_stop_adds_no_length)
{
    g_autoptr(Rig) rig = rig_new(CLOTH(.seed = 2, .light_drift = 0.2));
    for (int i = 0; i < 200; i++)
        rig_show(rig, 0);
    ck_assert_int_eq(rig_count(rig, "\"travel\""), 1);
    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_double_eq(roll->extent.length, 80);
}
END_TEST

START_TEST(drops_matter_only_if_cloth_was_missed)
{
    g_autoptr(Rig) rig = rig_new(CLOTH(.seed = 3));
    rig_scroll(rig, 0, 200, 40);
    rig->missed = 1;
    rig_scroll(rig, 280, 400, 40);
    rig->missed = 9;
    rig_scroll(rig, 800, 1000, 40);

    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_int_eq(roll->gaps->len, 1);
    assert_gap(roll, 0, 280, 400, "dropped", FALSE);
    ck_assert_double_eq_tol(roll->extent.length, 580, 1.1);
    ck_assert_int_eq(ASSESS(roll).grade, FAB_GRADE_INCOMPLETE);
}
END_TEST

/* From 20 to 60 pixels a frame or back, evenly, so that 16 frame times come to 640 pixels. */
START_TEST(a_gap_is_estimated_from_the_speeds_on_both_sides)
{
    g_autoptr(Rig) rig = rig_new(CLOTH(.seed = 3));
    rig->direction = FAB_DIRECTION_UP + _i / 2;
    rig_plant(rig, FAB_FLAW_WARP, 150, 300, 6, 700);
    rig_plant(rig, FAB_FLAW_SPOT, 50, 980, 12, 12);
    rig_scroll(rig, 0, 240, _i & 1 ? 60 : 20);
    rig->missed = 15;
    rig_scroll(rig, 880, 1240, _i & 1 ? 20 : 60);

    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_int_eq(roll->gaps->len, 1);
    assert_gap(roll, 0, 200, 440, "dropped", FALSE);
    ck_assert_double_eq_tol(roll->extent.length, 700, 1.1);
    ck_assert_int_eq(roll->defects->len, 2);
    ck_assert_double_eq_tol(DEFECT(roll, 0)->patch.length, 350, 1.1);
    ck_assert_double_eq_tol(DEFECT(roll, 1)->patch.y, 490, 1.1);
    ck_assert_double_eq_tol(DEFECT(roll, 1)->patch.length, 6, 1.1);
}
END_TEST

START_TEST(a_start_during_a_drop_is_allowed_for)
{
    g_autoptr(Rig) rig = rig_new(CLOTH(.seed = 3));
    rig_plant(rig, FAB_FLAW_SPOT, 50, 780, 12, 12);
    rig_scroll(rig, 0, 240, 40);
    rig_show(rig, 240);
    rig->missed = 15;
    rig_scroll(rig, 720, 1020, 60);

    g_autoptr(FabRoll) roll = rig_finish(rig);
    assert_gap(roll, 0, 200, 360, "dropped", FALSE);
    ck_assert_int_eq(roll->defects->len, 1);
    ck_assert_double_eq_tol(DEFECT(roll, 0)->patch.y, 390, 1.1);
    ck_assert_double_eq_tol(DEFECT(roll, 0)->patch.length, 6, 1.1);
}
END_TEST

/* Each step is 40 pixels down and 30 across. */
START_TEST(cloth_that_runs_aslant_is_measured_along_its_way)
{
    g_autoptr(Rig) rig = rig_new((FabSimulatorSettings){.seed = 8, .width = 760, .height = 160});
    rig->width = 160;
    rig->direction = FAB_DIRECTION_UP + _i;
    rig_plant(rig, FAB_FLAW_HOLE, 530, 680, 20, 20);
    for (int i = 0; i <= 20; i++) {
        rig->left = 30 * i;
        rig_show(rig, 40 * i);
    }
    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_double_eq_tol(roll->extent.length, (20 * 50 + 160) * 0.5, 1.1);
    ck_assert_int_eq(roll->defects->len, 1);
    ck_assert_double_eq_tol(DEFECT(roll, 0)->patch.y, 680 * 1.25 * 0.5, 1.1);
    ck_assert_double_eq_tol(DEFECT(roll, 0)->patch.length, 10, 1.1);
}
END_TEST

START_TEST(frames_that_share_no_cloth_are_never_clean)
{
    g_autoptr(Rig) rig = rig_new(CLOTH(.seed = _i, .weave = FAB_WEAVE_PLAIN + _i % 5));
    rig_scroll(rig, 0, 5000, 500);
    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert(!ASSESS(roll).exact);
    ck_assert_str_eq(GAP(roll, 0)->reason, "lost");
}
END_TEST

/* However long it lasts, the weave alone must not come to pass for a match. */
START_TEST(cloth_that_outruns_the_camera_is_lost_and_found_again)
{
    g_autoptr(Rig) rig = rig_new((FabSimulatorSettings){
        .seed = _i, .width = 320, .height = 256, .weave = FAB_WEAVE_PLAIN + _i % 5});
    rig_scroll(rig, 0, 400, 40);
    rig_scroll(rig, 700, 6400, 300);
    rig_scroll(rig, 6440, 6760, 40);
    int lost = rig_count(rig, "\"lost\"");
    ck_assert_int_ge(lost, 20);
    rig_scroll(rig, 6800, 7000, 40);
    ck_assert_int_eq(rig_count(rig, "\"lost\""), lost);
}
END_TEST

START_TEST(the_weave_hides_no_drop)
{
    g_autoptr(Rig) rig = rig_new(CLOTH(.seed = _i, .weave = FAB_WEAVE_PLAIN + _i % 5));
    for (int i = 0; i < 8; i++) {
        rig->missed = i ? 5 + i : 0;
        int top = 40 * (i * (i + 1) / 2 + 9 * i);
        rig_scroll(rig, top, top + 120, 40);
    }
    ck_assert_int_eq(rig_count(rig, "\"uninspected\""), 7);
}
END_TEST

START_TEST(line_scan_frames_abut)
{
    g_autoptr(Rig) rig = rig_new(CLOTH(.seed = 4));
    rig->settings.line_scan = TRUE;
    rig->settings.mm_per_row = 0.25;
    rig_scroll(rig, 0, 160, 160);
    rig->missed = 2;
    rig_show(rig, 640);
    rig->verdict = FAB_VERDICT_TOO_DARK;
    rig_show(rig, 800);
    rig->verdict = FAB_VERDICT_INSPECTED;
    rig_show(rig, 960);
    rig->missed = -1;
    rig_show(rig, 5000);
    rig->missed = 1;

    g_autoptr(FabRoll) roll = rig_finish(rig);
    assert_gap(roll, 0, 80, 160, "dropped", TRUE);
    assert_gap(roll, 1, 200, 240, "too-dark", TRUE);
    assert_gap(roll, 2, 280, 280, "dropped", FALSE);
    assert_gap(roll, 3, 320, 360, "dropped", TRUE);
    ck_assert_double_eq(roll->extent.length, 360);
    ck_assert_double_eq(roll->extent.width, 96);
}
END_TEST

/* Lines come only as the cloth moves, so an encoder that stands meanwhile says nothing. */
START_TEST(a_stuck_encoder_hides_no_lost_line_scan_frames)
{
    g_autoptr(Rig) rig = rig_new(CLOTH(.seed = 4));
    rig->settings.line_scan = TRUE;
    for (int frame = 0; frame < 4; frame++) {
        rig->encoder = 80 * MIN(frame, 2);
        rig_show(rig, 160 * frame);
    }
    rig->missed = _i ? -1 : 2;
    rig_show(rig, 960);

    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_int_eq(roll->gaps->len, 1);
    assert_gap(roll, 0, 320, _i ? 320 : 480, "dropped", !_i);
}
END_TEST

/* Area and line scan, with the encoder counting up and down. */
START_TEST(an_encoder_shows_silent_drops)
{
    g_autoptr(Rig) rig = rig_new(CLOTH(.seed = 5));
    rig->settings.line_scan = _i & 1;
    int step = _i & 1 ? 160 : 40;
    for (int y = 0; y <= 1600; y += y == 480 ? 640 : step) {
        rig->encoder = 9000 + y * (_i & 2 ? -0.5 : 0.5);
        rig_show(rig, y);
    }
    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_int_eq(roll->gaps->len, 1);
    assert_gap(roll, 0, 320, 560, _i & 1 ? "dropped" : "too-fast", TRUE);
    ck_assert_double_eq_tol(roll->extent.length, 880, 1.1);
}
END_TEST

START_TEST(a_roll_that_was_never_judged_does_not_pass)
{
    g_autoptr(Rig) rig = rig_new(CLOTH(.seed = 6));
    rig->settings.line_scan = _i;
    rig->verdict = FAB_VERDICT_NO_CLOTH;
    rig_scroll(rig, 0, 320, 160);
    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_str_eq(GAP(roll, 0)->reason, "no-cloth");
    ck_assert_int_eq(ASSESS(roll).grade, FAB_GRADE_INCOMPLETE);
}
END_TEST

START_TEST(a_new_frame_size_goes_on_with_the_roll)
{
    g_autoptr(Rig) rig = rig_new(CLOTH(.seed = 7));
    rig_scroll(rig, 0, 200, 40);
    rig->width = 128;
    rig_scroll(rig, 400, 800, 40);
    g_autoptr(FabRoll) roll = rig_finish(rig);
    assert_gap(roll, 0, 180, 180, "restart", FALSE);
    ck_assert_double_eq_tol(roll->extent.length, 460, 1.1);
}
END_TEST

START_TEST(any_frame_size_is_safe)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    int width = g_rand_int_range(random, 1, 300), height = g_rand_int_range(random, 1, 300);
    g_autoptr(Rig) rig = rig_new((FabSimulatorSettings){_i, width, height, .flaw_spacing = 200});
    rig->direction = FAB_DIRECTION_UP + _i % 4;
    rig_scroll(rig, 0, height, height / 4 + 1);
    g_autoptr(FabRoll) roll = rig_finish(rig);
    ck_assert_double_gt(roll->extent.length, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, travel_is_measured_from_the_pictures, 0, 20);
    tcase_add_loop_test(tests, a_step_of_whole_periods_is_no_stop, 0, 4);
    tcase_add_test(tests, a_print_hides_no_stop);
    tcase_add_test(tests, a_long_stop_adds_no_length);
    tcase_add_test(tests, drops_matter_only_if_cloth_was_missed);
    tcase_add_loop_test(tests, a_gap_is_estimated_from_the_speeds_on_both_sides, 0, 8);
    tcase_add_test(tests, a_start_during_a_drop_is_allowed_for);
    tcase_add_loop_test(tests, cloth_that_runs_aslant_is_measured_along_its_way, 0, 4);
    tcase_add_loop_test(tests, frames_that_share_no_cloth_are_never_clean, 0, 10);
    tcase_add_loop_test(tests, cloth_that_outruns_the_camera_is_lost_and_found_again, 0, 10);
    tcase_add_loop_test(tests, the_weave_hides_no_drop, 0, 10);
    tcase_add_test(tests, line_scan_frames_abut);
    tcase_add_loop_test(tests, a_stuck_encoder_hides_no_lost_line_scan_frames, 0, 2);
    tcase_add_loop_test(tests, an_encoder_shows_silent_drops, 0, 4);
    tcase_add_loop_test(tests, a_roll_that_was_never_judged_does_not_pass, 0, 2);
    tcase_add_test(tests, a_new_frame_size_goes_on_with_the_roll);
    tcase_add_loop_test(tests, any_frame_size_is_safe, 0, 24);
}
