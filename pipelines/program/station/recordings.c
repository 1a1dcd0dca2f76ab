#include "recordings.h"

#include <glib/gstdio.h>
#include <sys/statvfs.h>

#include "marks.h"
#include "media/recorder.h"
#include "open-roll.h"

#define LEAST_FREE 500e6 /* bytes */
#define INTERVAL (10 * G_TIME_SPAN_SECOND)

/* Returns the bytes of a folder's files that end in `suffix`. */
static gint64 visit(const char *folder, const char *suffix, gboolean remove)
{
    g_autoptr(GPtrArray) paths = fab_list_folder(folder, NULL);
    gint64 bytes = 0;

    for (guint i = 0; paths && i < paths->len; i++) {
        GStatBuf file;
        if (!g_str_has_suffix(paths->pdata[i], suffix) || g_stat(paths->pdata[i], &file) != 0)
            continue;
        bytes += file.st_size;
        if (remove)
            g_unlink(paths->pdata[i]);
    }
    return bytes;
}

static gboolean account(FabStation *station, gint64 roll, gboolean remove)
{
    g_autofree char *folder = fab_roll_folder(station, roll);
    g_autofree char *marks = g_build_filename(folder, FAB_MARKS_FOLDER, NULL);
    const gint64 bytes =
        visit(folder, FAB_RECORDING_EXTENSION, remove) + visit(marks, ".png", remove);
    g_autoptr(json_t) values =
        json_pack("{sI sI}", "id", (json_int_t)roll, "bytes", (json_int_t)(remove ? 0 : bytes));

    return fab_database_change(
        station->database, "UPDATE rolls SET picture_bytes = :bytes WHERE id = :id", values, NULL);
}

void fab_recordings_count(FabStation *station, gint64 roll)
{
    account(station, roll, FALSE);
}

static gboolean is_nearly_full(const char *folder)
{
    struct statvfs disk;

    return statvfs(folder, &disk) == 0 &&
           (double)disk.f_bavail * (double)disk.f_frsize < LEAST_FREE;
}

void fab_recordings_make_room(FabStation *station, gboolean now)
{
    const double room =
        station->options->recording_cap > 0 ? station->options->recording_cap * 1e6 / 2 : INFINITY;

    if (!now && g_get_monotonic_time() < station->room_due)
        return;
    station->room_due = g_get_monotonic_time() + INTERVAL;
    for (;;) {
        g_autoptr(json_t) all = fab_database_row(station->database,
                                                 "SELECT min(id) AS oldest, sum(picture_bytes) AS "
                                                 "bytes FROM rolls WHERE picture_bytes > 0",
                                                 NULL, NULL);
        const double bytes = fab_json_number(all, "bytes");
        if (!(bytes > 0) || (bytes <= room && !is_nearly_full(station->folder)) ||
            !account(station, fab_json_integer(all, "oldest"), TRUE))
            return;
    }
}
