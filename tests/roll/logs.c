/* Reading logs that were cut short, damaged, appended to or saved again. */
#include "engine/base/error.h"
#include "rig.h"
#include "tests/engine/suite.h"

#define LOST "{\"record\":\"missed\",\"reason\":\"camera-lost\",\"frames\":null}\n"

/* 320 mm with three spots. */
static GString *new_log(const char *name)
{
    g_autoptr(Rig) rig = rig_new((FabSimulatorSettings){.seed = 1, .width = 64, .height = 64});
    rig->settings.line_scan = TRUE;
    for (int i = 0; i < 3; i++)
        rig_plant(rig, FAB_FLAW_SPOT, 10 + 10 * i, 60 + 200 * i, 10, 10);
    rig_scroll(rig, 0, 576, 64);
    fab_tracker_end(rig->tracker, 0);
    g_string_replace(rig->log, "\"R1\"", name, 0);
    return g_string_new(rig->log->str);
}

static void append_run(GString *log, const char *name)
{
    g_autoptr(GString) run = new_log(name);
    g_string_append(log, run->str);
}

static FabGrade lenient_grade(FabRoll *roll)
{
    return fab_roll_assess(roll, FAB_MM_PER_METRE, 1e6).grade;
}

START_TEST(a_log_cut_anywhere_tells_the_truth_so_far)
{
    g_autoptr(GString) log = new_log("\"A\"");
    gsize header = strcspn(log->str, "\n");
    for (gsize size = header; size + 1 < log->len; size += 7) {
        g_autofree char *cut = g_strndup(log->str, size);
        g_autoptr(FabRoll) roll = roll_from_text(cut, NULL, NULL);
        ck_assert(!roll->finished);
        ck_assert_int_eq(lenient_grade(roll), FAB_GRADE_INCOMPLETE);
        double vouched = GAP(roll, 0)->patch.y;
        ck_assert_int_ge(roll->defects->len, (vouched > 30) + (vouched > 130) + (vouched > 230));
    }
    g_autoptr(FabRoll) roll = roll_from_text(log->str, NULL, NULL);
    ck_assert_int_eq(lenient_grade(roll), FAB_GRADE_PASS);
}
END_TEST

START_TEST(no_lost_line_goes_unnoticed)
{
    g_autoptr(GString) log = new_log("\"A\"");
    for (char *line = strchr(log->str, '\n') + 1; *line; line = strchr(line, '\n') + 1) {
        *line = '?';
        g_autoptr(FabRoll) roll = roll_from_text(log->str, NULL, NULL);
        ck_assert_int_eq(lenient_grade(roll), FAB_GRADE_INCOMPLETE);
        *line = '{';
    }
}
END_TEST

START_TEST(a_log_saved_on_windows_reads_the_same)
{
    g_autoptr(GString) log = new_log("\"A\"");
    g_string_replace(log, "\n", " \r\n\r\n", 0);
    g_string_prepend(log, "\xef\xbb\xbf");
    g_autoptr(FabRoll) roll = roll_from_text(log->str, NULL, NULL);
    ck_assert_int_eq(roll->defects->len, 3);
    ck_assert_int_eq(lenient_grade(roll), FAB_GRADE_PASS);
}
END_TEST

/* By its name, or by the lost camera between the runs. */
START_TEST(a_run_started_again_goes_on_with_its_roll)
{
    const char *name = _i ? "null" : "\"A\"";
    g_autoptr(GString) log = new_log(name);
    g_string_append(log, _i ? LOST : "");
    append_run(log, name);
    g_autoptr(FabRoll) roll = roll_from_text(log->str, NULL, NULL);
    ck_assert_double_eq(roll->extent.length, 640);
    ck_assert_int_eq(roll->defects->len, 6);
    ck_assert_double_eq(DEFECT(roll, 3)->patch.y, 350);
    ck_assert_int_eq(roll->gaps->len, 1);
    ck_assert_str_eq(GAP(roll, 0)->reason, _i ? "camera-lost" : "restart");
    ck_assert(!GAP(roll, 0)->exact);
}
END_TEST

START_TEST(a_roll_whose_camera_never_came_back_does_not_pass)
{
    g_autoptr(GString) log = new_log("\"A\"");
    const char *line = g_strrstr(log->str, _i ? "{\"record\":\"roll-end" : "{\"record\":\"travel");
    g_string_insert(log, line - log->str, "{\"record\":\"source-lost\"}\n");
    g_autoptr(FabRoll) roll = roll_from_text(log->str, NULL, NULL);
    ck_assert_int_eq(lenient_grade(roll), _i ? FAB_GRADE_INCOMPLETE : FAB_GRADE_PASS);
}
END_TEST

START_TEST(one_roll_is_picked_from_several)
{
    static const char *const cases[][2] = {{NULL, "C"}, {"A", "A"}, {"#2", NULL}, {"#4", "C"}};
    g_autoptr(GString) log = new_log("\"A\"");
    append_run(log, "null");
    append_run(log, "null");
    append_run(log, "\"C\"");
    FabReadSettings settings = FAB_READ_DEFAULTS;
    settings.roll = cases[_i][0];
    g_autoptr(FabRoll) roll = roll_from_text(log->str, &settings, NULL);
    ck_assert_pstr_eq(roll->name, cases[_i][1]);
    ck_assert_int_eq(roll->defects->len, 3);
    ck_assert_int_eq(roll->notes->len, !settings.roll);
}
END_TEST

START_TEST(two_writers_in_one_log_do_not_pass)
{
    g_autoptr(GString) log = new_log("\"A\"");
    g_autoptr(GString) other = new_log("\"A\"");
    g_string_append(log, strchr(other->str, '\n') + 1);
    g_autoptr(FabRoll) roll = roll_from_text(log->str, NULL, NULL);
    ck_assert_ptr_nonnull(strstr(roll->notes->pdata[0], "out of order"));
    ck_assert_int_eq(lenient_grade(roll), FAB_GRADE_INCOMPLETE);
}
END_TEST

START_TEST(errors_name_their_cause)
{
    static const struct {
        const char *log, *cause;
        FabError code;
    } cases[] = {
        {"{\"frame\":0}\n", "defecttracker", FAB_ERROR_INPUT},
        {"\xff\xfe{", "UTF-16", FAB_ERROR_CORRUPT},
        {"\n{\"record\":\"roll\",\"version\":2}", "line 2: this roll was", FAB_ERROR_VERSION},
        {"{\"record\":\"roll\",\"version\":1,\"mm_across\":-1}", "scale", FAB_ERROR_CORRUPT},
    };
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(roll_from_text(cases[_i].log, NULL, &error));
    ck_assert(g_error_matches(error, FAB_ERROR, cases[_i].code));
    ck_assert_ptr_nonnull(strstr(error->message, cases[_i].cause));
}
END_TEST

START_TEST(a_line_may_be_as_long_as_the_limit)
{
    g_autofree char *line = g_strnfill(FAB_MAX_LOG_LINE + _i, ' ');
    g_autoptr(GString) log = new_log("\"A\"");
    g_string_append_printf(log, "%s\n", line);
    g_autoptr(GError) error = NULL;
    g_autoptr(FabRoll) roll = roll_from_text(log->str, NULL, &error);
    ck_assert_int_eq(g_error_matches(error, FAB_ERROR, FAB_ERROR_LIMIT), _i);
    ck_assert_int_eq(roll == NULL, _i);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_log_cut_anywhere_tells_the_truth_so_far);
    tcase_add_test(tests, no_lost_line_goes_unnoticed);
    tcase_add_test(tests, a_log_saved_on_windows_reads_the_same);
    tcase_add_loop_test(tests, a_run_started_again_goes_on_with_its_roll, 0, 2);
    tcase_add_loop_test(tests, a_roll_whose_camera_never_came_back_does_not_pass, 0, 2);
    tcase_add_loop_test(tests, one_roll_is_picked_from_several, 0, 4);
    tcase_add_test(tests, two_writers_in_one_log_do_not_pass);
    tcase_add_loop_test(tests, errors_name_their_cause, 0, 4);
    tcase_add_loop_test(tests, a_line_may_be_as_long_as_the_limit, 0, 2);
}
