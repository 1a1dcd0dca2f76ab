/* What every subcommand shares: its options, its errors and its care for earlier results. */
#pragma once

#include <gio/gio.h>

#include "engine/base/json.h"
#include "process.h"

#define FAB_EXIT_FAILURE 1
#define FAB_EXIT_MISUSE 2

/* argv[0] is the subcommand's name. */
typedef int FabCommand(int argc, char **argv);
FabCommand fab_command_learn, fab_command_recipe, fab_command_run, fab_command_report,
    fab_command_separate, fab_command_train, fab_command_eval, fab_command_check,
    fab_command_station;

typedef struct {
    const char *operands; /* for the usage line, such as "INPUT... -o DIR" */
    const char *summary;
    const char *examples; /* shown after the options; or NULL */
    /* Take text as G_OPTION_ARG_FILENAME: G_OPTION_ARG_STRING refuses accents in the C locale. */
    const GOptionEntry *options;
    const GOptionEntry *more_options[3]; /* each may be NULL */
} FabSyntax;

/* Returns the operands, which may be none; or NULL once it has told the user what is wrong, and
 * the caller returns FAB_EXIT_MISUSE. --help prints and exits. */
GStrv fab_command_parse(const FabSyntax *syntax, int argc, char **argv);

/* Each prints one line on standard error. The first two return the exit status. */
int fab_command_fail(const GError *error);
int fab_command_misuse(const char *format, ...) G_GNUC_PRINTF(1, 2);
void fab_command_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

#define FAB_OVERWRITE_OPTION(flag)                                                                 \
    {"overwrite", 0, 0, G_OPTION_ARG_NONE, (flag), "Replace earlier results", NULL}

/* Call before the work, for each file that it will write: makes the file's folder, and fails if
 * the file exists without `overwrite` or is one of `inputs` (which may be NULL). */
gboolean fab_command_claim(const char *path, gboolean overwrite, char *const *inputs,
                           GError **error);

/* Removes a file that was claimed, if it is there. */
gboolean fab_command_discard(const char *path, GError **error);

/* Sets a G_FILE_ERROR from errno, as "cannot ACTION PATH: cause", and returns FALSE. */
gboolean fab_command_file_error(GError **error, const char *action, const char *path);

/* A status line on standard error: rewritten in place on a terminal, and otherwise printed every
 * ten seconds. Work that ends within half a second shows none. */
void fab_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);
void fab_progress_end(void);

/* On standard output. */
void fab_command_print(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* As one line. Takes `value`. */
void fab_command_print_json(json_t *value);

/* From now on, text that a stalled reader has no room for is dropped, and holds nothing up. */
void fab_command_never_wait(void);
