#include "suite.h"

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

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_task_runs_once);
}
