#include "command.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_int progress_shown, impatient;

void fab_command_never_wait(void)
{
    impatient = TRUE;
}

/* A pipe that has any room has it for PIPE_BUF bytes. */
static void emit(FILE *stream, const char *text)
{
    if (impatient && poll(&(struct pollfd){fileno(stream), POLLOUT}, 1, 0) == 0)
        return;
    fwrite(text, 1, impatient ? MIN(strlen(text), PIPE_BUF) : strlen(text), stream);
    fflush(stream);
}

void fab_command_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fab_progress_end();
    emit(stdout, text);
}

void fab_command_print_json(json_t *value)
{
    g_autofree char *text = fab_json_text(value);

    fab_command_print("%s\n", text);
    json_decref(value);
}

GStrv fab_command_parse(const FabSyntax *syntax, int argc, char **argv)
{
    GStrv operands = NULL;
    const GOptionEntry remaining[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands}, {NULL}};
    g_autoptr(GOptionContext) context = g_option_context_new(syntax->operands);
    g_option_context_set_summary(context, syntax->summary);
    g_option_context_set_description(context, syntax->examples);
    g_option_context_add_main_entries(context, syntax->options, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(syntax->more_options); i++)
        if (syntax->more_options[i])
            g_option_context_add_main_entries(context, syntax->more_options[i], NULL);
    g_option_context_add_main_entries(context, remaining, NULL);

    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error)) {
        fab_command_misuse("%s", error->message);
        return NULL;
    }
    return operands ? operands : g_new0(char *, 1);
}

void fab_command_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fab_progress_end();
    g_autofree char *line =
        g_strdup_printf("%s: %s\n", g_get_prgname(), g_strdelimit(g_strchomp(message), "\n", ' '));
    emit(stderr, line);
}

int fab_command_fail(const GError *error)
{
    fab_command_warn("%s", error->message);
    return FAB_EXIT_FAILURE;
}

int fab_command_misuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fab_command_warn("%s (see --help)", message);
    return FAB_EXIT_MISUSE;
}

gboolean fab_command_file_error(GError **error, const char *action, const char *path)
{
    int cause = errno;
    g_set_error(error, G_FILE_ERROR, (int)g_file_error_from_errno(cause), "cannot %s %s: %s",
                action, path, g_strerror(cause));
    return FALSE;
}

static gboolean is_one_of(const GStatBuf *file, char *const *paths)
{
    for (; paths && *paths; paths++) {
        GStatBuf other;
        if (g_stat(*paths, &other) == 0 && other.st_dev == file->st_dev &&
            other.st_ino == file->st_ino)
            return TRUE;
    }
    return FALSE;
}

gboolean fab_command_claim(const char *path, gboolean overwrite, char *const *inputs,
                           GError **error)
{
    GStatBuf file;
    if (g_stat(path, &file) == 0) {
        const char *objection = S_ISDIR(file.st_mode)      ? "is a folder"
                                : is_one_of(&file, inputs) ? "is also an input"
                                : !overwrite ? "exists: choose another name, or give --overwrite"
                                             : NULL;
        if (objection) {
            g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_EXIST, "%s %s", path, objection);
            return FALSE;
        }
    }
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0 || g_access(folder, W_OK) != 0)
        return fab_command_file_error(error, "write in", folder);
    return TRUE;
}

gboolean fab_command_discard(const char *path, GError **error)
{
    return g_unlink(path) == 0 || errno == ENOENT || fab_command_file_error(error, "replace", path);
}

void fab_progress(const char *format, ...)
{
    static gint64 due;
    gboolean terminal = isatty(STDERR_FILENO);
    gint64 now = g_get_monotonic_time();
    gint64 interval = terminal ? G_USEC_PER_SEC / 2 : 10 * G_TIME_SPAN_SECOND;
    if (due == 0)
        due = now + interval;
    if (now < due)
        return;
    due = now + interval;

    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = g_strdup_printf(terminal ? "\r%s\033[K" : "%s\n", line);
    emit(stderr, text);
    progress_shown = terminal;
}

void fab_progress_end(void)
{
    if (atomic_exchange(&progress_shown, FALSE))
        emit(stderr, "\r\033[K");
}
