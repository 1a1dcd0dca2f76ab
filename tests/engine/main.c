#include "suite.h"

#include <glib.h>

int main(int argc, char **argv)
{
    g_autofree char *name = g_path_get_basename(argv[0]);
    Suite *suite = suite_create(name);
    TCase *tests = tcase_create(name);

    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    tcase_set_timeout(tests, 0); /* meson keeps the time */
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
