#define _GNU_SOURCE /* affinity */
#include "cores.h"

#include <math.h>
#include <sched.h>

/* The first two numbers in a file. "max", like a file that is not there, gives zeros. */
static void read_numbers(const char *folder, const char *name, double *first, double *second)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    char *rest = NULL;

    *first = g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtod(text, &rest) : 0;
    if (second)
        *second = rest ? g_ascii_strtod(rest, NULL) : 0;
}

static int quota_in(const char *folder)
{
    double quota, period;

    read_numbers(folder, "cpu.max", &quota, &period);
    if (quota <= 0) { /* version 1 */
        read_numbers(folder, "cpu.cfs_quota_us", &quota, NULL);
        read_numbers(folder, "cpu.cfs_period_us", &period, NULL);
    }
    return quota > 0 && period > 0 ? (int)CLAMP(round(quota / period), 1, G_MAXINT) : G_MAXINT;
}

int fab_cgroup_quota(const char *membership, const char *root)
{
    g_auto(GStrv) lines = g_strsplit(membership, "\n", -1);
    int least = G_MAXINT;

    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3); /* number, controllers, path */
        if (g_strv_length(fields) != 3 || (*fields[1] && !strstr(fields[1], "cpu")))
            continue;
        for (char *end = strchr(fields[2], '\0'); end; end = strrchr(fields[2], '/')) {
            *end = '\0';
            g_autofree char *folder = g_build_filename(root, fields[1], fields[2], NULL);
            const int quota = quota_in(folder);
            least = MIN(least, quota);
        }
    }
    return least;
}

/* Debian 12's GLib counts the cores that taskset or a container forbids too. */
int fab_count_cores(void)
{
    static gsize quota;
    cpu_set_t cores;

    if (g_once_init_enter(&quota)) {
        g_autofree char *membership = NULL;
        g_file_get_contents("/proc/self/cgroup", &membership, NULL, NULL);
        g_once_init_leave(&quota,
                          (gsize)fab_cgroup_quota(membership ? membership : "", "/sys/fs/cgroup"));
    }
    const int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                                      : (int)g_get_num_processors();
    return MIN(count, (int)quota);
}
