/* roll.json, whose rows the other forms share. */
#include "report.h"

#define MM2_PER_M2 1e6

const char *fab_grade_name(FabGrade grade)
{
    static const char *const names[] = {[FAB_GRADE_PASS] = "pass",
                                        [FAB_GRADE_FAIL] = "fail",
                                        [FAB_GRADE_INCOMPLETE] = "incomplete"};
    return names[grade];
}

/* Without a scale, NAME_mm is null and NAME_px is added. */
static void set_length(json_t *object, const FabRoll *roll, const char *name, double length)
{
    char key[32];
    g_stpcpy(g_stpcpy(key, name), "_mm");
    fab_json_set(object, key, roll->scaled ? length : NAN, 1);
    g_stpcpy(g_stpcpy(key, name), "_px");
    if (!roll->scaled)
        fab_json_set(object, key, length, 1);
}

FabDefectKey fab_defect_key(const FabRollDefect *defect)
{
    FabDefectKey key;
    g_snprintf(key.text, sizeof key.text, "%d-%" G_GINT64_FORMAT, defect->camera, defect->line);
    return key;
}

json_t *fab_defect_row(const FabReport *report, guint index)
{
    const FabRoll *roll = report->roll;
    const FabRollDefect *defect = &g_array_index(roll->defects, FabRollDefect, index);
    FabPatch patch = defect->patch;
    json_t *row = json_pack("{sI ss}", "number", (json_int_t)index + 1, "kind", defect->kind);
    set_length(row, roll, "x", patch.x + patch.width / 2);
    set_length(row, roll, "y", patch.y + patch.length / 2);
    set_length(row, roll, "width", patch.width);
    set_length(row, roll, "length", patch.length);
    fab_json_set(row, "points", roll->scaled ? (double)defect->points : NAN, 0);
    fab_json_set(row, "score", defect->score, 2);
    json_t *alarms = json_array();
    for (int i = 0; FAB_ALARM_NAMES[i]; i++)
        if (defect->alarms & 1U << i)
            json_array_append_new(alarms, json_string(FAB_ALARM_NAMES[i]));
    json_object_set_new(row, "alarms", alarms);
    if (report->labels) { /* at a station, where a roll may still grow */
        fab_json_set_text(row, "key", fab_defect_key(defect).text);
        fab_json_set_flag(row, "rejected", FALSE);
    }
    if (fab_review_changes(&defect->review)) {
        fab_json_set_flag(row, "rejected", defect->review.rejected);
        fab_json_set_text(row, "found_kind", defect->found_kind);
        fab_json_set(row, "found_points", roll->scaled ? (double)defect->found_points : NAN, 0);
    }
    return row;
}

static json_t *edges_of(const FabRoll *roll, FabPatch patch)
{
    json_t *row = json_object();
    set_length(row, roll, "from", patch.y);
    set_length(row, roll, "to", patch.y + patch.length);
    set_length(row, roll, "left", patch.x);
    set_length(row, roll, "right", patch.x + patch.width);
    return row;
}

json_t *fab_gap_row(const FabReport *report, guint index)
{
    const FabRoll *roll = report->roll;
    const FabRollGap *gap = &g_array_index(roll->gaps, FabRollGap, index);
    json_t *row = edges_of(roll, gap->patch);
    fab_json_set_flag(row, "length_known", gap->exact);
    fab_json_set_text(row, "reason", gap->reason);
    return row;
}

json_t *fab_cut_row(const FabReport *report, guint index)
{
    const FabCut *cut = &g_array_index(report->cuts, FabCut, index);
    json_t *row = json_object();
    set_length(row, report->roll, "from", cut->from);
    set_length(row, report->roll, "to", cut->to);
    set_length(row, report->roll, "length", cut->to - cut->from);
    fab_json_set(row, "points", (double)cut->points, 0);
    fab_json_set(row, "points_per_100_yd2", cut->per_100_yd2, 2);
    return row;
}

static json_t *camera_row(const FabReport *report, guint index)
{
    const FabRoll *roll = report->roll;
    return edges_of(roll, g_array_index(roll->strips, FabPatch, index));
}

static json_t *notice_row(const FabReport *report, guint index)
{
    const FabRoll *roll = report->roll;
    const FabRollNotice *notice = &g_array_index(roll->notices, FabRollNotice, index);
    json_t *row = json_object();
    set_length(row, roll, "y", notice->y);
    fab_json_set_text(row, "notice", notice->code);
    fab_json_set_text(row, "text", notice->text);
    return row;
}

static json_t *gauge_row(const FabReport *report, guint index)
{
    const FabRoll *roll = report->roll;
    static const char *const thirds[] = {"shade_left", "shade_centre", "shade_right"};
    const FabRollGauge *gauge = &g_array_index(roll->gauges, FabRollGauge, index);
    json_t *row = json_object();
    set_length(row, roll, "y", gauge->patch.y);
    set_length(row, roll, "camera", gauge->patch.x);
    set_length(row, roll, "width", gauge->patch.width);
    set_length(row, roll, "least_width", gauge->least_width * gauge->patch.width);
    for (int i = 0; i < 3; i++)
        fab_json_set(row, thirds[i], gauge->shades[i], 1);
    fab_json_set(row, "shade_across", gauge->across, 1);
    fab_json_set(row, "shade_tolerance", gauge->tolerance, 1);
    fab_json_set_flag(row, "lamp_known", gauge->lamp_known);
    return row;
}

static json_t *settings_row(const FabReport *report, guint index)
{
    const FabRoll *roll = report->roll;
    const FabRollSettings *settings = &g_array_index(roll->settings, FabRollSettings, index);
    json_t *row = json_object();
    set_length(row, roll, "y", settings->y);
    json_object_set_new(row, "settings", json_loads(settings->json, 0, NULL));
    return row;
}

/* From seam to seam. The defects are in order. */
static json_t *pieces_of(const FabRoll *roll)
{
    json_t *pieces = json_array();
    FabPatch piece = roll->extent;
    FAB_EACH (FabRollDefect, defect, roll->defects) {
        if (!g_str_equal(defect->kind, "seam") || defect->review.rejected)
            continue;
        piece.length = defect->patch.y + defect->patch.length / 2 - piece.y;
        json_array_append_new(pieces, edges_of(roll, piece));
        piece.y += piece.length;
    }
    piece.length = roll->extent.y + roll->extent.length - piece.y;
    json_array_append_new(pieces, edges_of(roll, piece));
    return pieces;
}

static json_t *note_row(const FabReport *report, guint index)
{
    const FabRoll *roll = report->roll;
    return json_string(roll->notes->pdata[index]);
}

json_t *fab_report_totals(const FabReport *report)
{
    const FabRoll *roll = report->roll;
    const FabAssessment *result = &report->assessment;
    double scaled = roll->scaled ? 1 : NAN;
    json_t *totals =
        json_pack("{si ss ss? ss? ss?}", "version", FAB_REPORT_VERSION, "release", FAB_VERSION,
                  "roll", roll->name, "time", roll->time, "grade", fab_grade_name(result->grade));
    fab_json_set(totals, "points", scaled * (double)result->points, 0);
    fab_json_set(totals, "points_per_100_m2", result->per_100_m2, 2);
    fab_json_set(totals, "points_per_100_yd2", result->per_100_yd2, 2);
    fab_json_set(totals, "limit_per_100_yd2", result->limit, 2);
    fab_json_set_text(totals, "unit", result->unit == FAB_MM_PER_YARD ? "yard" : "metre");
    set_length(totals, roll, "length", roll->extent.length);
    set_length(totals, roll, "width", roll->extent.width);
    set_length(totals, roll, "uninspected", result->uninspected_length);
    fab_json_set(totals, "area_m2", scaled * result->area / MM2_PER_M2, 4);
    fab_json_set(totals, "inspected_area_m2", scaled * result->inspected_area / MM2_PER_M2, 4);
    fab_json_set_flag(totals, "length_known", result->exact);
    fab_json_set_flag(totals, "finished", roll->finished);
    fab_json_set(totals, "least_piece_mm", scaled * report->least_piece * result->unit, 1);
    if (result->reviewed > 0) {
        json_t *review = json_pack("{sI ss?}", "changed", (json_int_t)result->reviewed,
                                   "found_grade", fab_grade_name(report->unreviewed.grade));
        fab_json_set(review, "found_points", scaled * (double)report->unreviewed.points, 0);
        json_object_set_new(totals, "review", review);
    }
    json_object_update(totals, report->labels);
    json_object_set_new(totals, "pieces", pieces_of(roll));
    return totals;
}

/* Rows are written as they are made, one to a line, so a long roll takes little memory. */
static void append_rows(GString *text, const char *key, const FabReport *report, guint count,
                        FabRowFunc make)
{
    g_string_append_printf(text, ",\n \"%s\": [", key);
    for (guint i = 0; i < count; i++) {
        g_autoptr(json_t) row = make(report, i);
        fab_json_append(g_string_append(text, i ? ",\n  " : "\n  "), row, 0);
    }
    g_string_append(text, count ? "\n ]" : "]");
}

void fab_report_json(const FabReport *report, GString *text)
{
    const FabRoll *roll = report->roll;
    g_autoptr(json_t) totals = fab_report_totals(report);
    const char *lead = "{";
    for (void *at = json_object_iter(totals); at; at = json_object_iter_next(totals, at)) {
        g_string_append_printf(text, "%s\n \"%s\": ", lead, json_object_iter_key(at));
        fab_json_append(text, json_object_iter_value(at), 0);
        lead = ",";
    }
    append_rows(text, "notes", report, roll->notes->len, note_row);
    append_rows(text, "cameras", report, roll->strips->len, camera_row);
    append_rows(text, "notices", report, roll->notices->len, notice_row);
    append_rows(text, "settings", report, roll->settings->len, settings_row);
    append_rows(text, "gauges", report, roll->gauges->len, gauge_row);
    append_rows(text, "cuts", report, report->cuts->len, fab_cut_row);
    append_rows(text, "uninspected", report, roll->gaps->len, fab_gap_row);
    append_rows(text, "defects", report, roll->defects->len, fab_defect_row);
    g_string_append(text, "\n}\n");
}
