/* A roll's report, and the forms that it takes. docs/rolls.md describes them. */
#pragma once

#include "engine/base/json.h"
#include "engine/roll/cuts.h"
#include "engine/roll/each.h"

#define FAB_REPORT_VERSION 1
#define FAB_LEAST_PIECE 20.0 /* units of length, unless the user says otherwise */

typedef struct {
    const FabRoll *roll;
    FabAssessment assessment;
    FabAssessment unreviewed; /* what the log alone gives */
    double least_piece;       /* in the assessment's units */
    GArray *cuts;             /* of FabCut */
    json_t *labels;           /* or NULL: what the mill calls the roll's article, lot and loom */
} FabReport;

FabRoll *fab_report_read_log(const char *path, const FabReadSettings *settings, GError **error);

/* Grades the roll, which must outlast the report. */
FabReport fab_report_of(FabRoll *roll, double unit, double limit, double least_piece);
void fab_report_clear(FabReport *report);

/* Every form, each in its file. `overwrite` and `inputs` are as for fab_command_claim(). */
gboolean fab_report_save(const FabReport *report, const char *folder, gboolean overwrite,
                         char *const *inputs, GError **error);
gboolean fab_report_has_file(const char *name);
/* The content of the file of that name; or NULL if there is none. */
GString *fab_report_render(const FabReport *report, const char *name);

/* Two lines for people, and the notes as warnings. */
void fab_report_print(const FabReport *report, const char *folder);

void fab_report_json(const FabReport *report, GString *text);
void fab_report_defects_csv(const FabReport *report, GString *text);
void fab_report_gaps_csv(const FabReport *report, GString *text);
void fab_report_cuts_csv(const FabReport *report, GString *text);
void fab_report_page(const FabReport *report, GString *text);
void fab_report_ticket(const FabReport *report, GString *text);

/* roll.json without its lists. */
json_t *fab_report_totals(const FabReport *report);

/* A defect's camera and line, as text. */
typedef struct {
    char text[32];
} FabDefectKey;
FabDefectKey fab_defect_key(const FabRollDefect *defect);

/* One row, with the same fields in every form. */
typedef json_t *(*FabRowFunc)(const FabReport *report, guint index);
json_t *fab_defect_row(const FabReport *report, guint index);
json_t *fab_gap_row(const FabReport *report, guint index);
json_t *fab_cut_row(const FabReport *report, guint index);

/* The members of each object in `rows` that `columns` names, which has commas between them. */
void fab_csv_append(GString *text, const char *columns, const json_t *rows);

/* "pass", "fail" or "incomplete"; NULL without a scale. */
const char *fab_grade_name(FabGrade grade);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FabReport, fab_report_clear)
