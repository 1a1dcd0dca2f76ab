/* The tables as CSV (RFC 4180). */
#include "formats.h"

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
    else if (!json_is_null(value))
        fab_json_append(text, value, 0);
}

/* A column that ends in "_" gets the roll's unit. */
static void append_table(GString *text, const FabRoll *roll, const char *columns, guint count,
                         FabRowFunc make)
{
    /* Excel needs this mark to read UTF-8, and some other readers trip over it. */
    if (roll->name && !g_str_is_ascii(roll->name))
        g_string_append(text, "\xef\xbb\xbf");
    g_autoptr(GString) header = g_string_new(columns);
    g_string_replace(header, "_,", roll->scaled ? "_mm," : "_px,", 0);
    g_string_append_printf(text, "%s,roll\r\n", header->str);

    g_auto(GStrv) keys = g_strsplit(header->str, ",", -1);
    for (guint i = 0; i < count; i++) {
        g_autoptr(json_t) row = make(roll, i);
        for (char **key = keys; *key; key++) {
            append_cell(text, json_object_get(row, *key));
            g_string_append_c(text, ',');
        }
        append_text(text, roll->name ? roll->name : "");
        g_string_append(text, "\r\n");
    }
}

void fab_report_defects_csv(const FabReport *report, GString *text)
{
    append_table(text, report->roll, "number,kind,x_,y_,width_,length_,points,score,alarms",
                 report->roll->defects->len, fab_defect_row);
}

void fab_report_gaps_csv(const FabReport *report, GString *text)
{
    append_table(text, report->roll, "from_,to_,left_,right_,length_known,reason",
                 report->roll->gaps->len, fab_gap_row);
}
