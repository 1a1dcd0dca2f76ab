/* Writes the frame log: one JSON object a line, each in the file as soon as it is written.
 * docs/formats.md describes the lines. */
#pragma once

#include "../detect/segmenter.h"

G_BEGIN_DECLS

#define FAB_LOG_VERSION 1

/* One caller at a time. */
typedef struct FabFrameLog FabFrameLog;

/* Appends to `path`, which is made if it is not there. Errors here and below are G_FILE_ERROR. */
FAB_API FabFrameLog *fab_frame_log_open(const char *path, GError **error);
/* Fails with G_FILE_ERROR_EXIST if `path` is there. */
FAB_API FabFrameLog *fab_frame_log_create(const char *path, GError **error);
FAB_API void fab_frame_log_free(FabFrameLog *log);

typedef struct {
    guint64 frame;
    const char *file;            /* a still's name; NULL for a stream's frame */
    gint64 stream_time;          /* of a stream's frame: nanoseconds, or negative if unknown */
    const FabFindings *findings; /* NULL if the frame could not even be read, */
    const char *reason;          /* and then a short fixed name for why, */
    const char *detail;          /* and a sentence for people, or NULL */
} FabFrameLine;

/* A stream's notices get lines of their own, before the frame's. A still's are in its line. */
FAB_API gboolean fab_frame_log_write_frame(FabFrameLog *log, const FabFrameLine *line,
                                           GError **error);

/* The rest are for streams. This one opens a run or a roll; `roll` may be NULL. */
FAB_API gboolean fab_frame_log_write_start(FabFrameLog *log, const char *roll, GError **error);
/* `json` is an object of the settings that are not at their defaults, from the next frame on. */
FAB_API gboolean fab_frame_log_write_settings(FabFrameLog *log, const char *json, GError **error);

/* Frames that were not inspected; `frames` and `stream_time` are negative if unknown. */
FAB_API gboolean fab_frame_log_write_gap(FabFrameLog *log, gint64 frames, const char *reason,
                                         gint64 stream_time, GError **error);

/* Timestamps alone suggest that frames were lost, shortly before this time. */
FAB_API gboolean fab_frame_log_write_suspicion(FabFrameLog *log, gint64 stream_time,
                                               GError **error);

/* The totals since the start line. A log without them was cut short. */
FAB_API gboolean fab_frame_log_write_totals(FabFrameLog *log, GError **error);

/* Lines for a pipe wait in memory while its reader stalls. This fails if they cannot be sent. */
FAB_API gboolean fab_frame_log_drain(FabFrameLog *log, GError **error);

/* `json` is one object with no "frame" key. */
FAB_API gboolean fab_frame_log_write_record(FabFrameLog *log, const char *json, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabFrameLog, fab_frame_log_free)

G_END_DECLS
