/* The paper's own procedure, from pixels to mask: 16 px blocks, each frame alone, raw features,
 * Algorithm 2 and the stretched threshold. */
#include "compare.h"
#include "rig.h"

#include "engine/base/error.h"

#define SIDE 160 /* Algorithm 2 takes seconds at the paper's 256 */

static Rig *paper_rig(FabSolver solver)
{
    Rig *rig = rig_new(NULL);

    rig->extract.block_size = 16;
    rig->extract.find_cloth = FALSE;
    rig->decompose.solver = solver;
    rig->decompose.history = rig->decompose.standardise = FALSE;
    rig->segment.threshold = FAB_THRESHOLD_STRETCHED;
    return rig;
}

START_TEST(both_solvers_mark_a_hole_alike)
{
    const FabSimulatorSettings cloth = cloth_number(_i, SIDE, SIDE);
    const FabFlaw hole = {FAB_FLAW_HOLE, 50, 90, 20, 20};
    g_autoptr(Frame) frame = frame_weave_flawed(&cloth, 0, hole);
    g_autoptr(Rig) alm = paper_rig(FAB_SOLVER_ALM);
    g_autoptr(Rig) fast = paper_rig(FAB_SOLVER_FAST);
    const FabFindings *findings = rig_inspect(alm, &frame->image);

    ck_assert_int_gt(marked_within(findings, flaw_box(hole)), hole.width * hole.height / 2);
    rig_inspect(fast, &frame->image);
    g_autofree float *exact = rig_scores(alm);
    g_autofree float *quick = rig_scores(fast);
    for (int i = 0; i < SIDE * SIDE; i++)
        assert_near(quick[i], exact[i], 0.05 * findings->score);
}
END_TEST

START_TEST(the_stretched_threshold_marks_clean_cloth_too)
{
    const FabSimulatorSettings cloth = cloth_number(0, SIDE, SIDE);
    g_autoptr(Frame) frame = frame_weave(&cloth, 0);
    g_autoptr(Rig) rig = paper_rig(FAB_SOLVER_FAST);

    ck_assert_int_gt(rig_inspect(rig, &frame->image)->defect_count, 0);
}
END_TEST

START_TEST(algorithm_2_refuses_too_many_blocks)
{
    const FabSimulatorSettings cloth = cloth_number(0, SIDE, SIDE);
    g_autoptr(Frame) frame = frame_weave(&cloth, 0);
    g_autoptr(Rig) rig = paper_rig(FAB_SOLVER_ALM);
    g_autoptr(GError) error = NULL;

    rig->extract.block_size = 4;
    ck_assert_ptr_null(rig_try(rig, &frame->image, &error));
    ck_assert(g_error_matches(error, FAB_ERROR, FAB_ERROR_LIMIT));
}
END_TEST

START_TEST(a_single_block_does_not_pass_for_clean)
{
    const FabSimulatorSettings cloth = cloth_number(0, 64, 64);
    g_autoptr(Frame) frame = frame_weave(&cloth, 0);
    g_autoptr(Rig) rig = paper_rig(FAB_SOLVER_ALM);

    rig->extract.block_size = 64;
    ck_assert_int_eq(rig_inspect(rig, &frame->image)->verdict, FAB_VERDICT_TOO_SMALL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, both_solvers_mark_a_hole_alike, 0, 2);
    tcase_add_test(tests, the_stretched_threshold_marks_clean_cloth_too);
    tcase_add_test(tests, algorithm_2_refuses_too_many_blocks);
    tcase_add_test(tests, a_single_block_does_not_pass_for_clean);
}
