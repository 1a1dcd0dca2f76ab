/* The process's signals and limits. */
#pragma once

#include <glib.h>

/* Call first. Fails at once if the limits on memory or threads are too low to work under. */
gboolean fab_process_start(GError **error);

/* From the first call on, Ctrl-C, SIGTERM and a closed terminal make this TRUE instead of ending
 * the program, so that the caller can close its files. A second Ctrl-C or SIGTERM ends it at once.
 */
gboolean fab_process_interrupted(void);

/* From the first call on, SIGUSR1 makes the next call TRUE instead of ending the program. */
gboolean fab_process_wants_next_roll(void);

/* Makes a folder, and keeps other runs out of it until this process ends. */
gboolean fab_process_own_folder(const char *folder, GError **error);
