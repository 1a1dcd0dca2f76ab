/* roll.html and ticket.html: a page with its style, its scripts and the roll's data put in. The
 * scripts set all that comes from a log as text, so the page needs no other escaping than that
 * below. */
#include <gio/gio.h>

#include "report.h"

static GBytes *resource(const char *name)
{
    g_autofree char *path = g_strconcat("/fabricinspect/page/", name, NULL);
    return g_resources_lookup_data(path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
}

/* With no "<" in it, no text can end the script element that holds it. */
static void append_data(const FabReport *report, GString *page)
{
    g_autoptr(GString) json = g_string_new(NULL);
    fab_report_json(report, json);
    g_auto(GStrv) pieces = g_strsplit(json->str, "<", -1);
    for (char **piece = pieces; *piece; piece++) {
        g_string_append(page, *piece);
        g_string_append(page, piece[1] ? "\\u003c" : "");
    }
}

/* One line a defect, which the browser need not parse to show the page. */
static void append_pictures(const FabReport *report, GString *page)
{
    FAB_EACH (FabRollDefect, defect, report->roll->defects) {
        g_string_append(page, defect->picture ? defect->picture : "");
        g_string_append_c(page, '\n');
    }
}

static void fill_page(const FabReport *report, const char *name, GString *text)
{
    /* Every second piece is the name of what goes there. A resource ends in a NUL. */
    g_autoptr(GBytes) frame = resource(name);
    g_auto(GStrv) pieces = g_strsplit(g_bytes_get_data(frame, NULL), "@@", -1);
    for (int i = 0; pieces[i]; i++) {
        if (i % 2 == 0) {
            g_string_append(text, pieces[i]);
        } else if (g_str_equal(pieces[i], "data")) {
            append_data(report, text);
        } else if (g_str_equal(pieces[i], "pictures")) {
            append_pictures(report, text);
        } else {
            g_autoptr(GBytes) file = resource(pieces[i]);
            g_string_append(text, g_bytes_get_data(file, NULL));
        }
    }
}

void fab_report_page(const FabReport *report, GString *text)
{
    fill_page(report, "page.html", text);
}

void fab_report_ticket(const FabReport *report, GString *text)
{
    fill_page(report, "ticket.html", text);
}
