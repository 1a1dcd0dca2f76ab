/* The tables as CSV (RFC 4180). */
#include "report.h"

/* A spreadsheet runs a cell that begins as a formula does, even in quotes. */
static void append_text(GString *text, const char *cell)
{
    char first = cell[strspn(cell, " \t\r\n")];
    g_string_append(text, first && strchr("=+-@", first) ? "\"'" : "\"");
    for (; *cell; cell++) {
        if (*cell == '"')
            g_string_append_c(text, '"');
        g_string_append_c(text, *cell);
    }
    g_string_append_c(text, '"');
}

static void append_cell(GString *text, const json_t *value)
{
    if (json_is_string(value))
        append_text(text, json_string_value(value));
    else if (json_is_array(value)) /* of our own words */
        for (size_t i = 0; i < json_array_size(value); i++)
            g_string_append_printf(text, i ? " %s" : "%s",
                                   json_string_value(json_array_get(value, i)));
    else if (value && !json_is_null(value))
        fab_json_append(text, value, 0);
}

/* Excel needs a mark to read UTF-8, and some other readers trip over it. */
static void mark_encoding(GString *text)
{
    if (!g_str_is_ascii(text->str))
        g_string_prepend(text, "\xef\xbb\xbf");
}

static void append_row(GString *text, char **keys, const json_t *row)
{
    for (; *keys; keys++) {
        append_cell(text, json_object_get(row, *keys));
        g_string_append(text, keys[1] ? "," : "\r\n");
    }
}

void fab_csv_append(GString *text, const char *columns, const json_t *rows)
{
    g_auto(GStrv) keys = g_strsplit(columns, ",", -1);

    g_string_append_printf(text, "%s\r\n", columns);
    for (size_t i = 0; i < json_array_size(rows); i++)
        append_row(text, keys, json_array_get(rows, i));
    mark_encoding(text);
}

/* A column that ends in "_" gets the roll's unit. Rows are written as they are made. */
static void append_table(GString *text, const FabReport *report, const char *columns, guint count,
                         FabRowFunc make)
{
    const FabRoll *roll = report->roll;
    g_autoptr(GString) header = g_string_new(columns);
    g_string_replace(header, "_,", roll->scaled ? "_mm," : "_px,", 0);
    g_string_append_printf(text, "%s\r\n", header->str);

    g_auto(GStrv) keys = g_strsplit(header->str, ",", -1);
    for (guint i = 0; i < count; i++) {
        g_autoptr(json_t) row = make(report, i);
        fab_json_set_text(row, "roll", roll->name ? roll->name : "");
        append_row(text, keys, row);
    }
    mark_encoding(text);
}

void fab_report_defects_csv(const FabReport *report, GString *text)
{
    g_autofree char *columns = g_strconcat(
        "number,kind,x_,y_,width_,length_,points,score,alarms,roll",
        report->assessment.reviewed > 0 ? ",rejected,found_kind,found_points" : NULL, NULL);

    append_table(text, report, columns, report->roll->defects->len, fab_defect_row);
}

void fab_report_gaps_csv(const FabReport *report, GString *text)
{
    append_table(text, report, "from_,to_,left_,right_,length_known,reason,roll",
                 report->roll->gaps->len, fab_gap_row);
}

void fab_report_cuts_csv(const FabReport *report, GString *text)
{
    append_table(text, report, "from_,to_,length_,points,points_per_100_yd2,roll",
                 report->cuts->len, fab_cut_row);
}
