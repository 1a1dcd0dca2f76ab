#include "truth.h"

#include "elements/common/fields.h"

static const char *const kinds[] = {
    [FAB_FLAW_SPOT] = "spot", [FAB_FLAW_STAIN] = "stain", [FAB_FLAW_HOLE] = "hole",
    [FAB_FLAW_WARP] = "warp", [FAB_FLAW_WEFT] = "weft",
};

static gboolean parse_flaw(const char *text, FabFlaw *flaw)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    FabBox box;

    if (!parts[1] || !fab_parse_box(parts[1], &box) || box.width == 0 || box.height == 0)
        return FALSE;
    for (guint kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        if (g_ascii_strcasecmp(g_strstrip(parts[0]), kinds[kind]) == 0) {
            *flaw = (FabFlaw){
                .kind = kind, .x = box.x, .y = box.y, .width = box.width, .height = box.height};
            return TRUE;
        }
    }
    return FALSE;
}

gboolean fab_simulator_plant_list(FabSimulator *simulator, const char *list, GError **error)
{
    g_auto(GStrv) items = g_strsplit(list, ";", -1);

    for (char **item = items; *item; item++) {
        FabFlaw flaw;

        if (!*g_strstrip(*item))
            continue;
        if (!parse_flaw(*item, &flaw)) {
            g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
                        "a flaw must be spot, stain, hole, warp or weft, then :X,Y,WIDTH,HEIGHT, "
                        "not \"%s\"",
                        *item);
            return FALSE;
        }
        fab_simulator_plant(simulator, &flaw);
    }
    return TRUE;
}

static gboolean write_flaw(FabTruth *truth, const FabFlaw *flaw, GError **error)
{
    g_autofree char *line = g_strdup_printf(
        "{\"record\":\"flaw\",\"kind\":\"%s\",\"x\":%d,\"y\":%" G_GINT64_FORMAT
        ",\"width\":%d,\"height\":%d,\"version\":%d}",
        kinds[flaw->kind], flaw->x, flaw->y, flaw->width, flaw->height, FAB_LOG_VERSION);

    return fab_frame_log_write_record(truth->file, line, error);
}

gboolean fab_truth_write(FabTruth *truth, FabSimulator *simulator, guint64 number, gint64 top,
                         int height, gboolean dropped, GError **error)
{
    g_autofree char *line =
        g_strdup_printf("{\"record\":\"view\",\"number\":%" G_GUINT64_FORMAT
                        ",\"top\":%" G_GINT64_FORMAT ",\"dropped\":%s,\"version\":%d}",
                        number, top, dropped ? "true" : "false", FAB_LOG_VERSION);
    gint64 seen = truth->rows;

    truth->rows = MAX(seen, top + height);
    g_autoptr(GArray) flaws = fab_simulator_flaws(simulator, seen, truth->rows - seen);
    for (guint i = 0; i < flaws->len; i++) {
        const FabFlaw *flaw = &g_array_index(flaws, FabFlaw, i);
        if ((seen == 0 || flaw->y >= seen) && !write_flaw(truth, flaw, error))
            return FALSE;
    }
    return fab_frame_log_write_record(truth->file, line, error);
}
