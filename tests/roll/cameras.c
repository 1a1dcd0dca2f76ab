/* Cameras side by side across one web. */
#include <math.h>

#include "engine/base/error.h"
#include "rig.h"
#include "tests/engine/suite.h"

#define ROWS 64
#define LENGTH 3200

typedef enum {
    BY_START,
    BY_CLOCK,
    BY_ENCODER
} Key;

/* 192 pixels of a web of 320, from `left`. It sees row `y` when the line is at `y - lead`. */
static Rig *new_camera(int left, int lead)
{
    Rig *rig = rig_new((FabSimulatorSettings){.seed = 1, .width = 320, .height = ROWS});
    rig->left = left;
    rig->width = 192;
    rig->settings.line_scan = TRUE;
    rig->settings.camera_offset = left * 0.5;
    rig->settings.camera_lead = lead * 0.5;
    rig_plant(rig, FAB_FLAW_SPOT, 20, 700, 10, 10);
    rig_plant(rig, FAB_FLAW_SPOT, 150, 1000, 10, 10); /* these two are in the overlap */
    rig_plant(rig, FAB_FLAW_SPOT, 150, 1040, 10, 10);
    rig_plant(rig, FAB_FLAW_WEFT, 0, 2200, 320, 6);
    rig_plant(rig, FAB_FLAW_HOLE, 280, 3000, 12, 12);
    return rig;
}

static void run_camera(Rig *rig, int from, int to, Key key)
{
    for (int line = from; line < to; line += ROWS) {
        rig->clock = key == BY_CLOCK ? 1.8e9 + line / 1000.0 : NAN;
        rig->encoder = key == BY_ENCODER ? line * 0.5 : NAN;
        rig_show(rig, line + lround(rig->settings.camera_lead * 2));
    }
}

static FabRoll *merge(Rig *left, Rig *right, GError **error)
{
    g_autoptr(FabRoll) first = rig_finish(left);
    g_autoptr(FabRoll) second = rig_finish(right);
    FabRoll *roll = fab_roll_merge((FabRoll *[]){first, second}, 2, error);
    if (roll)
        ASSESS(roll);
    return roll;
}

static void assert_each_once(const FabRoll *roll, double tolerance)
{
    static const FabPatch truth[] = {
        {10, 350, 5, 5}, {75, 500, 5, 5}, {75, 520, 5, 5}, {0, 1100, 160, 3}, {140, 1500, 6, 6}};
    ck_assert_int_eq(roll->defects->len, G_N_ELEMENTS(truth));
    for (gsize i = 0; i < G_N_ELEMENTS(truth); i++) {
        ck_assert_double_eq_tol(DEFECT(roll, i)->patch.x, truth[i].x, 0.1);
        ck_assert_double_eq_tol(DEFECT(roll, i)->patch.y, truth[i].y, tolerance);
        ck_assert_double_eq_tol(DEFECT(roll, i)->patch.width, truth[i].width, 0.1);
        ck_assert_double_eq_tol(DEFECT(roll, i)->patch.length, truth[i].length, 0.4);
    }
    ck_assert_double_eq(roll->extent.width, 160);
}

START_TEST(the_overlap_counts_once)
{
    g_autoptr(Rig) left = new_camera(0, 0);
    g_autoptr(Rig) right = new_camera(128, 0);
    run_camera(left, 0, LENGTH, _i);
    run_camera(right, 0, LENGTH, _i);
    g_autoptr(FabRoll) roll = merge(left, right, NULL);
    assert_each_once(roll, 0.1);
    ck_assert_int_eq(roll->gaps->len, 0);
    ck_assert_int_eq(roll->notes->len, _i == BY_START);
    ck_assert_double_eq_tol(ASSESS(roll).area, 160 * 1600, 1);
    ck_assert_int_eq(ASSESS(roll).points, 3 + 4);
}
END_TEST

START_TEST(a_late_start_and_a_lead_are_aligned)
{
    g_autoptr(Rig) left = new_camera(0, 0);
    g_autoptr(Rig) right = new_camera(128, 200);
    run_camera(left, 0, LENGTH, _i);
    run_camera(right, 320, LENGTH - 256, _i);
    g_autoptr(FabRoll) roll = merge(left, right, NULL);
    assert_each_once(roll, 0.1);
    ck_assert_int_eq(roll->gaps->len, 1);
    ck_assert_str_eq(GAP(roll, 0)->reason, "no-camera");
    ck_assert_double_eq_tol(GAP(roll, 0)->patch.length, 260, 0.1);
}
END_TEST

START_TEST(a_scale_that_is_off_does_not_double_defects)
{
    g_autoptr(Rig) left = new_camera(0, 0);
    g_autoptr(Rig) right = new_camera(128, 0);
    right->settings.mm_per_row = 0.525; /* 55 mm off at the bar */
    run_camera(left, 0, LENGTH, _i);
    run_camera(right, 0, LENGTH, _i);
    g_autoptr(FabRoll) roll = merge(left, right, NULL);
    assert_each_once(roll, 4);
}
END_TEST

START_TEST(one_camera_measures_the_gap_of_another)
{
    g_autoptr(Rig) left = new_camera(0, 0);
    g_autoptr(Rig) right = new_camera(128, 0);
    run_camera(left, 0, 1216 + _i * ROWS, BY_CLOCK);
    left->missed = -1;
    run_camera(left, 2176, LENGTH, BY_CLOCK);
    run_camera(right, 0, LENGTH, BY_CLOCK);
    g_autoptr(FabRoll) roll = merge(left, right, NULL);
    assert_each_once(roll, 0.1);
    ck_assert_int_eq(roll->gaps->len, 1);
    ck_assert_double_eq_tol(GAP(roll, 0)->patch.y, 608 + _i * ROWS / 2.0, 0.1);
    ck_assert_double_eq_tol(GAP(roll, 0)->patch.y + GAP(roll, 0)->patch.length, 1088, 0.1);
}
END_TEST

START_TEST(cloth_between_cameras_is_not_inspected)
{
    g_autoptr(Rig) left = new_camera(0, 0);
    g_autoptr(Rig) right = new_camera(128, 0);
    right->settings.camera_offset = 196;
    run_camera(left, 0, 640, BY_START);
    run_camera(right, 0, 640, BY_START);
    g_autoptr(FabRoll) roll = merge(left, right, NULL);
    FabAssessment result = ASSESS(roll);
    ck_assert_double_eq_tol(result.area - result.inspected_area, 100 * 320, 1);
    ck_assert_int_eq(result.grade, FAB_GRADE_INCOMPLETE);
}
END_TEST

START_TEST(cameras_without_a_place_or_a_scale_are_refused)
{
    g_autoptr(Rig) left = new_camera(0, 0);
    g_autoptr(Rig) right = new_camera(_i ? 128 : 0, 0);
    right->settings.mm_per_pixel = _i ? 0 : 0.5;
    run_camera(left, 0, ROWS, BY_START);
    run_camera(right, 0, ROWS, BY_START);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(merge(left, right, &error));
    ck_assert_ptr_nonnull(strstr(error->message, _i ? "mm-per-pixel" : "offset"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_overlap_counts_once, BY_START, BY_ENCODER + 1);
    tcase_add_loop_test(tests, a_late_start_and_a_lead_are_aligned, BY_CLOCK, BY_ENCODER + 1);
    tcase_add_loop_test(tests, a_scale_that_is_off_does_not_double_defects, BY_CLOCK,
                        BY_ENCODER + 1);
    tcase_add_loop_test(tests, one_camera_measures_the_gap_of_another, 0, 4);
    tcase_add_test(tests, cloth_between_cameras_is_not_inspected);
    tcase_add_loop_test(tests, cameras_without_a_place_or_a_scale_are_refused, 0, 2);
}
