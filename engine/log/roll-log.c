#include "roll-log.h"

#define MAX_NAME_BYTES 100 /* of a roll's name, in a file's name */

struct FabRollLog {
    char *first_path;
    char *path;
    char *roll;
    FabFrameLog *file;
    gboolean used;    /* the file has lines of ours */
    gboolean started; /* and no totals after them */
};

FabRollLog *fab_roll_log_open(const char *path, GError **error)
{
    FabFrameLog *file = fab_frame_log_open(path, error);

    if (!file)
        return NULL;
    FabRollLog *log = g_new(FabRollLog, 1);
    *log = (FabRollLog){.first_path = g_strdup(path), .path = g_strdup(path), .file = file};
    return log;
}

void fab_roll_log_free(FabRollLog *log)
{
    fab_frame_log_free(log->file);
    g_free(log->first_path);
    g_free(log->path);
    g_free(log->roll);
    g_free(log);
}

FabFrameLog *fab_roll_log_use(FabRollLog *log, GError **error)
{
    if (!log->started && !fab_frame_log_write_start(log->file, log->roll, error))
        return NULL;
    log->used = log->started = TRUE;
    return log->file;
}

const char *fab_roll_log_path(const FabRollLog *log)
{
    return log->path;
}

static gboolean write_totals(FabRollLog *log, GError **error)
{
    gboolean started = log->started;

    log->started = FALSE;
    return !started || fab_frame_log_write_totals(log->file, error);
}

gboolean fab_roll_log_end(FabRollLog *log, GError **error)
{
    return write_totals(log, error) && fab_frame_log_drain(log->file, error);
}

/* A name comes from an operator or a bar code, and must not lead out of the folder. */
static void append_name(GString *path, const char *roll)
{
    g_autofree char *name = g_utf8_make_valid(roll, -1);

    for (const char *at = name; *at && at - name < MAX_NAME_BYTES; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        g_string_append_unichar(path, g_unichar_isalnum(letter) || letter == '-' ? letter : '_');
    }
}

static char *path_of(const char *first_path, const char *roll, int attempt)
{
    const char *extension = strrchr(first_path, '.');

    if (!extension || strchr(extension, G_DIR_SEPARATOR))
        extension = strchr(first_path, '\0');

    GString *path = g_string_new_len(first_path, extension - first_path);
    gboolean named = roll && *roll;
    if (named)
        append_name(g_string_append_c(path, '-'), roll);
    if (!named || attempt > 0)
        g_string_append_printf(path, "-%d", named ? attempt + 1 : attempt + 2);
    return g_string_free(g_string_append(path, extension), FALSE);
}

static gboolean move_to_new_file(FabRollLog *log, GError **error)
{
    for (int attempt = 0;; attempt++) {
        g_autofree char *path = path_of(log->first_path, log->roll, attempt);
        g_autoptr(GError) refusal = NULL;
        FabFrameLog *file = fab_frame_log_create(path, &refusal);

        if (file) {
            fab_frame_log_free(log->file);
            g_free(log->path);
            log->file = file;
            log->path = g_steal_pointer(&path);
            return TRUE;
        }
        if (refusal->code != G_FILE_ERROR_EXIST) {
            g_propagate_error(error, g_steal_pointer(&refusal));
            return FALSE;
        }
    }
}

/* Nothing can lie beside a pipe, a device or /dev/stdout, so all rolls go there. */
static gboolean is_channel(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) &&
           (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
            (g_str_has_prefix(path, "/dev/") && g_file_test(path, G_FILE_TEST_IS_SYMLINK)));
}

gboolean fab_roll_log_next(FabRollLog *log, const char *roll, GError **error)
{
    g_free(log->roll);
    log->roll = g_strdup(roll);
    if (!log->used)
        return TRUE;
    return write_totals(log, error) &&
           (is_channel(log->first_path) || move_to_new_file(log, error));
}
