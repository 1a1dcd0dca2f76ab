#define _GNU_SOURCE /* affinity */
#include "suite.h"

#include <sched.h>

#include "engine/base/cores.h"
#include "engine/base/workers.h"

enum {
    THREADS = 3,
    MOST_TASKS = 40
};

static void count_visit(gpointer data, int task, int worker)
{
    int *visits = data;
    visits[task] += worker >= 0 && worker < THREADS;
}

START_TEST(every_task_runs_once)
{
    g_autoptr(FabWorkers) workers = fab_workers_get(THREADS);
    for (int round = 0; round < 2000; round++) {
        int visits[MOST_TASKS] = {0};
        int count = round % MOST_TASKS;
        fab_workers_run(workers, count, count_visit, visits);
        for (int i = 0; i < MOST_TASKS; i++)
            if (visits[i] != (i < count))
                ck_abort_msg("task %d of %d ran %d times", i, count, visits[i]);
    }
}
END_TEST

static gpointer follow(gpointer workers)
{
    return fab_workers_ensure(workers, THREADS);
}

START_TEST(a_team_is_shared_within_one_thread)
{
    g_autoptr(FabWorkers) first = fab_workers_get(THREADS);
    g_autoptr(FabWorkers) second = fab_workers_get(THREADS);
    g_autoptr(FabWorkers) smaller = fab_workers_get(THREADS - 1);
    int visits[1] = {0};

    ck_assert_ptr_eq(first, second);
    ck_assert_ptr_ne(first, smaller);
    g_thread_join(g_thread_new(NULL, follow, &second));
    ck_assert_ptr_ne(first, second);
    fab_workers_run(first, 1, count_visit, visits);
    ck_assert_int_eq(visits[0], 1);
}
END_TEST

START_TEST(only_the_allowed_cores_count)
{
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    ck_assert_int_eq(fab_threads_resolve(0), 1);
    ck_assert_int_eq(fab_threads_resolve(THREADS), THREADS);
}
END_TEST

static void write_in(const char *root, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);

    ck_assert(g_mkdir_with_parents(folder, 0700) == 0 && g_file_set_contents(path, text, -1, NULL));
}

START_TEST(a_containers_quota_is_read)
{
    static const char *const files[][2] = {{"a/b/cpu.max", "max 100000\n"},
                                           {"a/cpu.max", "300000 100000\n"},
                                           {"cpu,cpuacct/c/cpu.cfs_quota_us", "25000\n"},
                                           {"cpu,cpuacct/c/cpu.cfs_period_us", "100000\n"}};
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(files); i++)
        write_in(root, files[i][0], files[i][1]);
    ck_assert_int_eq(fab_cgroup_quota("0::/a/b\n", root), 3);
    ck_assert_int_eq(fab_cgroup_quota("5:memory:/a\n4:cpu,cpuacct:/c\n", root), 1);
    ck_assert_int_eq(fab_cgroup_quota("0::/\n", root), G_MAXINT);
    ck_assert(g_spawn_sync(NULL, (char *[]){(char[]){"rm"}, (char[]){"-r"}, root, NULL}, NULL,
                           G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_containers_quota_is_read);
    tcase_add_test(tests, only_the_allowed_cores_count);
    tcase_add_test(tests, a_team_is_shared_within_one_thread);
    tcase_add_test(tests, every_task_runs_once);
}
