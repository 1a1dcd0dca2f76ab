#include <glib/gstdio.h>

#include "rig.h"

static char *folder;

static void enter_folder(void)
{
    folder = g_dir_make_tmp("fabricinspect-XXXXXX", NULL);
    fail_unless(folder && g_chdir(folder) == 0);
}

static void remove_folder(void)
{
    g_autoptr(GDir) files = g_dir_open(".", 0, NULL);

    for (const char *name = NULL; (name = g_dir_read_name(files));)
        g_remove(name);
    fail_unless(g_chdir("..") == 0);
    g_rmdir(folder);
    g_free(folder);
}

static Suite *elements_suite(void)
{
    Suite *suite = suite_create("elements");
    TCase *tests = tcase_create("elements");

    tcase_set_timeout(tests, 0); /* meson keeps the time */
    tcase_add_checked_fixture(tests, enter_folder, remove_folder);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    return suite;
}

GST_CHECK_MAIN(elements)
