/* How many cores the process may use. */
#pragma once

#include <glib.h>

/* Those of the caller's affinity, or the container's quota if that is less. */
int fab_count_cores(void);

/* The tightest CPU quota, in whole cores, of the control groups that `membership` lists and of
 * their parents. `membership` is as /proc/self/cgroup, and `root` as /sys/fs/cgroup. G_MAXINT if
 * none. */
int fab_cgroup_quota(const char *membership, const char *root);
