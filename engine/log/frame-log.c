#include "frame-log.h"

#include <fcntl.h>

#include "engine/base/json.h"
#include "line-file.h"
#include "tally.h"

#define SCORE_DECIMALS 5
#define TIME_DECIMALS 6

struct FabFrameLog {
    FabLineFile file;
    FabTally tally;
};

static FabFrameLog *open_log(const char *path, int flags, GError **error)
{
    FabFrameLog log = {0};

    return fab_line_file_open(&log.file, path, flags, error) ? g_memdup2(&log, sizeof log) : NULL;
}

FabFrameLog *fab_frame_log_open(const char *path, GError **error)
{
    return open_log(path, 0, error);
}

FabFrameLog *fab_frame_log_create(const char *path, GError **error)
{
    return open_log(path, O_EXCL, error);
}

void fab_frame_log_free(FabFrameLog *log)
{
    fab_line_file_close(&log->file);
    g_free(log);
}

gboolean fab_frame_log_write_record(FabFrameLog *log, const char *json, GError **error)
{
    return fab_line_file_write(&log->file, json, error);
}

gboolean fab_frame_log_drain(FabFrameLog *log, GError **error)
{
    return fab_line_file_drain(&log->file, error);
}

/* Takes `object`. */
static gboolean write_object(FabFrameLog *log, json_t *object, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);

    fab_json_set(object, "version", FAB_LOG_VERSION, 0);
    fab_json_append(text, object, 0);
    json_decref(object);
    return fab_frame_log_write_record(log, text->str, error);
}

static void set_text(json_t *object, const char *name, const char *text)
{
    if (text) {
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        fab_json_set_text(object, name, valid);
    }
}

static void set_time_of_day(json_t *object)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *text = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S.%f%:z");

    fab_json_set_text(object, "time", text);
}

static void set_stream_time(json_t *object, gint64 nanoseconds)
{
    fab_json_set(object, "stream_time", nanoseconds < 0 ? NAN : (double)nanoseconds / 1e9,
                 TIME_DECIMALS);
}

static json_t *new_stream_line(const char *record)
{
    json_t *object = json_pack("{ss}", "record", record);

    set_time_of_day(object);
    return object;
}

static json_t *new_box(const FabBox *box)
{
    return json_pack("{sisisisi}", "x", box->x, "y", box->y, "width", box->width, "height",
                     box->height);
}

static json_t *new_defects(const FabFindings *findings)
{
    json_t *defects = json_array();

    for (int i = 0; findings && i < findings->defect_count; i++) {
        json_t *defect = new_box(&findings->defects[i].box);
        fab_json_set(defect, "area", findings->defects[i].area, 0);
        fab_json_set(defect, "score", findings->defects[i].score, SCORE_DECIMALS);
        json_array_append_new(defects, defect);
    }
    return defects;
}

static json_t *new_doubts(const FabCondition *condition)
{
    json_t *doubts = json_array();

    for (int i = 0; i < condition->doubt_count; i++) {
        json_t *doubt = new_box(&condition->doubts[i].box);
        set_text(doubt, "reason", fab_doubt_name(condition->doubts[i].cause));
        json_array_append_new(doubts, doubt);
    }
    return doubts;
}

static void set_result(json_t *object, const FabFrameLine *line)
{
    const FabFindings *findings = line->findings;
    gboolean inspected = findings && findings->verdict == FAB_VERDICT_INSPECTED;

    fab_json_set_flag(object, "inspected", inspected);
    fab_json_set(object, "score", inspected ? findings->score : NAN, SCORE_DECIMALS);
    if (!inspected) {
        set_text(object, "reason", findings ? fab_verdict_name(findings->verdict) : line->reason);
        set_text(object, "detail",
                 findings ? fab_verdict_describe(findings->verdict) : line->detail);
    }
    json_object_set_new(object, "defects", new_defects(findings));
    if (findings) {
        fab_json_set(object, "width", findings->width, 0);
        fab_json_set(object, "height", findings->height, 0);
    }
    if (inspected)
        json_object_set_new(object, "cloth", new_box(&findings->cloth));
    if (inspected && findings->condition.doubt_count > 0)
        json_object_set_new(object, "doubts", new_doubts(&findings->condition));
}

static FabNotice lowest_of(guint notices)
{
    return (FabNotice)(notices & (~notices + 1));
}

static json_t *new_notice_names(guint notices)
{
    json_t *names = json_array();

    for (; notices; notices &= notices - 1)
        json_array_append_new(names, json_string(fab_notice_name(lowest_of(notices))));
    return names;
}

static gboolean write_notices(FabFrameLog *log, guint notices, gint64 stream_time, GError **error)
{
    for (; notices; notices &= notices - 1) {
        json_t *object = new_stream_line("notice");
        set_stream_time(object, stream_time);
        set_text(object, "notice", fab_notice_name(lowest_of(notices)));
        set_text(object, "detail", fab_notice_describe(lowest_of(notices)));
        if (!write_object(log, object, error))
            return FALSE;
    }
    return TRUE;
}

gboolean fab_frame_log_write_frame(FabFrameLog *log, const FabFrameLine *line, GError **error)
{
    guint notices = line->findings ? line->findings->notices : 0;

    if (!line->file && !write_notices(log, notices, line->stream_time, error))
        return FALSE;

    json_t *object = json_pack("{sI}", "frame", (json_int_t)line->frame);
    if (line->file) {
        set_text(object, "file", line->file);
    } else {
        set_time_of_day(object);
        set_stream_time(object, line->stream_time);
    }
    set_result(object, line);
    if (line->file && notices)
        json_object_set_new(object, "notices", new_notice_names(notices));
    fab_tally_add_frame(&log->tally, line->findings);
    return write_object(log, object, error);
}

gboolean fab_frame_log_write_start(FabFrameLog *log, const char *roll, GError **error)
{
    json_t *object = new_stream_line("start");

    set_text(object, "roll", roll);
    set_text(object, "release", FAB_VERSION);
    log->tally = (FabTally){0};
    return write_object(log, object, error);
}

gboolean fab_frame_log_write_settings(FabFrameLog *log, const char *json, GError **error)
{
    json_t *object = new_stream_line("settings");

    json_object_set_new(object, "settings", json_loads(json, 0, NULL));
    return write_object(log, object, error);
}

gboolean fab_frame_log_write_gap(FabFrameLog *log, gint64 frames, const char *reason,
                                 gint64 stream_time, GError **error)
{
    json_t *object = new_stream_line("missed");

    set_stream_time(object, stream_time);
    fab_json_set_flag(object, "inspected", FALSE);
    set_text(object, "reason", reason);
    fab_json_set(object, "frames", frames < 0 ? NAN : (double)frames, 0);
    fab_tally_add_gap(&log->tally, frames);
    return write_object(log, object, error);
}

gboolean fab_frame_log_write_suspicion(FabFrameLog *log, gint64 stream_time, GError **error)
{
    json_t *object = new_stream_line("suspected");

    set_stream_time(object, stream_time);
    return write_object(log, object, error);
}

gboolean fab_frame_log_write_totals(FabFrameLog *log, GError **error)
{
    json_t *object = new_stream_line("totals");

    fab_json_set(object, "frames_inspected", (double)log->tally.inspected, 0);
    fab_json_set(object, "frames_with_defects", (double)log->tally.with_defects, 0);
    fab_json_set(object, "frames_not_inspected", (double)log->tally.not_inspected, 0);
    fab_json_set(object, "unknown_gaps", (double)log->tally.unknown_gaps, 0);
    return write_object(log, object, error);
}
