/* icaseparate in front of the detector. */
#include "tests/engine/suite.h"
#include "trial.h"

START_TEST(a_stain_on_printed_cloth_is_found)
{
    Trial trial = {0};
    trial_run(&trial, TRUE, 1 + _i, 1, (float[])TEA);
    ck_assert_int_eq(trial.marked, 5);
    ck_assert_int_eq(trial.found, 5);
    ck_assert_int_eq(trial.clean, 18);
    ck_assert_int_le(trial.alarms, 2);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_stain_on_printed_cloth_is_found, 0, 2);
}
