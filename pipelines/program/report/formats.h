/* The forms that a roll's report takes. docs/rolls.md describes them. */
#pragma once

#include "engine/base/json.h"
#include "engine/roll/each.h"
#include "engine/roll/roll.h"

#define FAB_REPORT_VERSION 1

typedef struct {
    const FabRoll *roll;
    FabAssessment assessment;
} FabReport;

void fab_report_json(const FabReport *report, GString *text);
void fab_report_defects_csv(const FabReport *report, GString *text);
void fab_report_gaps_csv(const FabReport *report, GString *text);
void fab_report_page(const FabReport *report, GString *text);

/* One row, with the same fields in every form. */
typedef json_t *(*FabRowFunc)(const FabRoll *roll, guint index);
json_t *fab_defect_row(const FabRoll *roll, guint index);
json_t *fab_gap_row(const FabRoll *roll, guint index);

/* "pass", "fail" or "incomplete"; NULL without a scale. */
const char *fab_grade_name(FabGrade grade);
