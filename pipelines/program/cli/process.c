#define _GNU_SOURCE /* affinity */
#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "command.h"
#include "engine/base/blas.h"
#include "engine/base/error.h"

#define LEAST_THREADS 16                /* for GStreamer, libvips and GLib */
#define LEAST_MEMORY ((gsize)256 << 20) /* beside OpenBLAS's */

static cpu_set_t own_cores;
static atomic_int interrupted, roll_wanted;

/* OpenBLAS starts a thread for each core as it loads. We use none of them, and under a limit on
 * memory or processes they hang the program. It is too early to set its variable, so until main()
 * it is shown one core. */
static void hide_cores(int argc, char **argv, char **environment)
{
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(MAX(sched_getcpu(), 0), &one);
    if (sched_getaffinity(0, sizeof own_cores, &own_cores) == 0)
        sched_setaffinity(0, sizeof one, &one);
}
[[gnu::used, gnu::section(".preinit_array")]] static typeof(hide_cores) *const before_libraries =
    hide_cores;

/* GLib aborts when it cannot have memory or a thread, and GStreamer waits for ever. */
static void end_if_exhausted(const char *domain, GLogLevelFlags level, const char *message,
                             gpointer unused)
{
    if (strstr(message, "failed to allocate") || strstr(message, "creating thread") ||
        strstr(message, "create thread")) {
        fprintf(stderr, "%s: out of memory or threads (see ulimit -a): %s\n", g_get_prgname(),
                message);
        _exit(FAB_EXIT_FAILURE);
    }
    g_log_default_handler(domain, level, message, NULL);
}

static gboolean check_memory(GError **error)
{
    struct rlimit space, data;

    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    const rlim_t limit = MIN(space.rlim_cur, data.rlim_cur);
    if (limit == RLIM_INFINITY)
        return TRUE;

    mallopt(M_ARENA_MAX, 1); /* each thread's own would take 64 MiB of the limit */
    const int buffers = (int)CLAMP(limit / 4 / FAB_BLAS_BUFFER, 1, FAB_MOST_BLAS_BUFFERS);
    const gsize needed = buffers * FAB_BLAS_BUFFER + LEAST_MEMORY;
    void *room = mmap(NULL, needed, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_LIMIT,
                    "a memory limit of %lu MiB is too low: raise it with ulimit -v",
                    (unsigned long)(limit >> 20));
        return FALSE;
    }
    munmap(room, needed);
    fab_blas_reserve(buffers);
    return TRUE;
}

static void *do_nothing(void *gate)
{
    g_mutex_lock(gate);
    g_mutex_unlock(gate);
    return NULL;
}

static gboolean check_threads(GError **error)
{
    static GMutex gate;
    pthread_t threads[LEAST_THREADS];
    int count = 0;

    g_mutex_lock(&gate);
    while (count < LEAST_THREADS && pthread_create(&threads[count], NULL, do_nothing, &gate) == 0)
        count++;
    g_mutex_unlock(&gate);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    if (count < LEAST_THREADS)
        g_set_error(error, FAB_ERROR, FAB_ERROR_LIMIT,
                    "only %d threads can be started, and %d are needed: raise the limit on "
                    "processes (ulimit -u)",
                    count, LEAST_THREADS);
    return count == LEAST_THREADS;
}

gboolean fab_process_start(GError **error)
{
    sched_setaffinity(0, sizeof own_cores, &own_cores);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    g_log_set_default_handler(end_if_exhausted, NULL);
    return check_memory(error) && check_threads(error);
}

static void note_interruption(int number)
{
    interrupted = TRUE;
}

gboolean fab_process_interrupted(void)
{
    static gsize catching;

    if (g_once_init_enter(&catching)) {
        struct sigaction action = {.sa_handler = note_interruption, .sa_flags = SA_RESTART}, before;
        /* It often comes twice; and under nohup, it is to be ignored. */
        if (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(SIGHUP, &action, NULL);
        action.sa_flags |= (int)SA_RESETHAND;
        sigaction(SIGINT, &action, NULL);
        sigaction(SIGTERM, &action, NULL);
        g_once_init_leave(&catching, TRUE);
    }
    return interrupted;
}

static void want_next_roll(int number)
{
    roll_wanted = TRUE;
}

gboolean fab_process_wants_next_roll(void)
{
    static gsize catching;

    if (g_once_init_enter(&catching)) {
        sigaction(SIGUSR1,
                  &(struct sigaction){.sa_handler = want_next_roll, .sa_flags = SA_RESTART}, NULL);
        g_once_init_leave(&catching, TRUE);
    }
    return atomic_exchange(&roll_wanted, FALSE);
}

gboolean fab_process_own_folder(const char *folder, GError **error)
{
    const int fd =
        g_mkdir_with_parents(folder, 0777) == 0 ? open(folder, O_RDONLY | O_CLOEXEC) : -1;

    if (fd < 0)
        return fab_command_file_error(error, "write in", folder);
    /* Some network file systems have no locks. */
    if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return TRUE;
    close(fd);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_EXIST,
                "%s is in use by another fabric-inspect that is still running", folder);
    return FALSE;
}
