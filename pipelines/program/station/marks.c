#include "marks.h"

#include <glib/gstdio.h>

#include "media/frames.h"

#define MOST_KEPT 100 /* of one camera on one roll */
#define MOST_WAITING 4

struct FabMarks {
    FabStation *station;
    char *folder;
    GHashTable *paths; /* by the defect's id */
    json_t *wanted;    /* each: the `path`, and the `earlier` one that it replaces */
    GAsyncQueue *frames;
    int camera;
};

FabMarks *fab_marks_new(FabStation *station, int camera)
{
    const FabMarks marks = {station,
                            NULL,
                            g_hash_table_new_full(NULL, NULL, NULL, g_free),
                            json_array(),
                            g_async_queue_new(),
                            camera};
    return g_memdup2(&marks, sizeof marks);
}

void fab_marks_free(FabMarks *marks)
{
    g_hash_table_unref(marks->paths);
    g_async_queue_unref(marks->frames);
    json_decref(marks->wanted);
    g_free(marks->folder);
    g_free(marks);
}

void fab_marks_begin(FabMarks *marks, const char *roll_folder)
{
    FAB_STATION_LOCKED(marks->station);
    g_free(marks->folder);
    marks->folder = marks->station->has_article ? g_strdup(roll_folder) : NULL;
    g_hash_table_remove_all(marks->paths);
}

char *fab_mark_path(const char *roll_folder, const char *picture)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, picture, -1);

    return g_strdup_printf("%s/" FAB_MARKS_FOLDER "/%.16s.png", roll_folder, digest);
}

void fab_marks_hear(FabMarks *marks, const char *record)
{
    g_autoptr(json_t) defect = strstr(record, "\"picture\"") ? json_loads(record, 0, NULL) : NULL;
    const char *picture = fab_json_string(defect, "picture");
    gpointer id = GSIZE_TO_POINTER(fab_json_integer(defect, "id"));

    if (!picture || !marks->folder || fab_json_number(defect, "score") > FAB_FAINT_SCORE)
        return;
    const char *earlier = g_hash_table_lookup(marks->paths, id);
    if (!earlier && g_hash_table_size(marks->paths) >= MOST_KEPT)
        return;
    char *path = fab_mark_path(marks->folder, picture);
    json_array_append_new(marks->wanted,
                          json_pack("{so so*}", "path", json_string_nocheck(path), "earlier",
                                    earlier ? json_string_nocheck(earlier) : NULL));
    g_hash_table_insert(marks->paths, id, path);
}

/* A frame that cannot be saved only cannot be learnt from. With none, an earlier view serves. */
static void save(FabStation *station, json_t *values)
{
    const json_t *wanted = json_object_get(values, "wanted"),
                 *camera = json_object_get(values, "camera");
    g_autoptr(GstSample) frame =
        camera ? g_async_queue_pop(station->cameras[json_integer_value(camera)].marks->frames)
               : NULL;
    g_autoptr(GBytes) png =
        frame ? fab_sample_encode(frame, "videoconvert dither=none ! pngenc compression-level=1",
                                  NULL)
              : NULL;

    for (size_t i = 0; i < json_array_size(wanted); i++) {
        const char *path = fab_json_string(json_array_get(wanted, i), "path");
        const char *earlier = fab_json_string(json_array_get(wanted, i), "earlier");
        g_autofree char *folder = g_path_get_dirname(path);
        if (earlier)
            g_rename(earlier, path);
        if (png && g_mkdir_with_parents(folder, 0777) == 0)
            g_file_set_contents_full(
                path, g_bytes_get_data(png, NULL), (gssize)g_bytes_get_size(png),
                G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, NULL);
    }
}

void fab_marks_keep(FabMarks *marks, GstSample *frame)
{
    if (json_array_size(marks->wanted) == 0)
        return;
    json_t *values = json_pack("{so}", "wanted", marks->wanted);
    marks->wanted = json_array();
    if (g_async_queue_length(marks->frames) < MOST_WAITING) {
        g_async_queue_push(marks->frames, gst_sample_ref(frame));
        fab_json_set(values, "camera", marks->camera, 0);
    }
    fab_station_defer(marks->station, marks->station->saver, save, values);
}
