#include "rig.h"

#include <check.h>
#include <math.h>

static void append_record(FabRecordKind kind, const char *json, gpointer log)
{
    g_string_append_printf(log, "%s\n", json);
}

Rig *rig_new(FabSimulatorSettings cloth)
{
    Rig *rig = g_new(Rig, 1);
    *rig = (Rig){cloth, FAB_TRACKER_DEFAULTS, .encoder = NAN, .clock = NAN};
    rig->settings.mm_per_pixel = 0.5;
    rig->simulator = fab_simulator_new(&cloth);
    rig->log = g_string_new(NULL);
    rig->tracker = fab_tracker_new("R1", append_record, rig->log);
    return rig;
}

void rig_free(Rig *rig)
{
    fab_simulator_free(rig->simulator);
    fab_tracker_free(rig->tracker);
    g_string_free(rig->log, TRUE);
    g_free(rig);
}

void rig_plant(Rig *rig, FabFlawKind kind, int x, gint64 y, int width, int height)
{
    fab_simulator_plant(rig->simulator, &(FabFlaw){kind, y, x, width, height});
}

/* From a picture in which the cloth moves up, to the camera's. */
static FabBox turn(const Rig *rig, FabBox box)
{
    if (rig->direction == FAB_DIRECTION_DOWN || rig->direction == FAB_DIRECTION_RIGHT)
        box.y = rig->cloth.height - box.y - box.height;
    if (rig->direction == FAB_DIRECTION_LEFT || rig->direction == FAB_DIRECTION_RIGHT)
        box = (FabBox){box.y, box.x, box.height, box.width};
    return box;
}

static int find_flaws(Rig *rig, gint64 y, int width, FabDefect *defects)
{
    g_autoptr(GArray) flaws = fab_simulator_flaws(rig->simulator, y, rig->cloth.height);
    int count = 0;
    FAB_EACH (FabFlaw, flaw, flaws) {
        int left = MAX(flaw->x - rig->left, 0),
            right = MIN(flaw->x + flaw->width - rig->left, width);
        int top = MAX(flaw->y - y, 0), bottom = MIN(flaw->y + flaw->height - y, rig->cloth.height);
        FabBox box = {left, top, right - left, bottom - top};
        if (box.width > 0)
            defects[count++] = (FabDefect){turn(rig, box), box.width * box.height, 3,
                                           flaw->kind == FAB_FLAW_HOLE ? 2 : 0.8F};
    }
    if (rig->dirt.width > 0)
        defects[count++] = (FabDefect){rig->dirt, rig->dirt.width * rig->dirt.height, 2, 0.5F};
    return count;
}

void rig_show(Rig *rig, gint64 y)
{
    int stride = rig->cloth.width, height = rig->cloth.height;
    int width = rig->width ? rig->width : stride;
    g_autofree guint8 *woven = g_malloc((gsize)stride * height);
    g_autofree guint8 *pixels = g_malloc((gsize)width * height);
    fab_simulator_render(rig->simulator, y, rig->frames++, woven, stride);

    FabBox frame = turn(rig, (FabBox){0, 0, width, height});
    for (int row = 0; row < height; row++)
        for (int x = 0; x < width; x++) {
            FabBox at = turn(rig, (FabBox){x, row, 1, 1});
            pixels[at.y * frame.width + at.x] = woven[row * stride + rig->left + x];
        }
    for (int row = rig->dirt.y; row < rig->dirt.y + rig->dirt.height; row++)
        memset(pixels + row * frame.width + rig->dirt.x, 20, rig->dirt.width);

    FabDefect defects[FAB_MAX_DEFECTS];
    FabImage image = fab_image_grey(pixels, frame.width, frame.height, frame.width);
    FabFindings findings = {frame.width,
                            frame.height,
                            rig->verdict,
                            .cloth = frame,
                            .defect_count = find_flaws(rig, y, width, defects),
                            .defects = defects};
    FabTrackerFrame sight = {&image, &findings, rig->missed, rig->encoder, rig->clock};
    rig->missed = 0;
    fab_tracker_add(rig->tracker, &sight, &rig->settings);
}

void rig_scroll(Rig *rig, gint64 from, gint64 to, int step)
{
    for (gint64 y = from; step > 0 ? y <= to : y >= to; y += step)
        rig_show(rig, y);
}

int rig_count(const Rig *rig, const char *text)
{
    int count = 0;
    for (const char *at = rig->log->str; (at = strstr(at, text)); at++)
        count++;
    return count;
}

FabRoll *roll_from_text(const char *log, const FabReadSettings *settings, GError **error)
{
    FILE *file = fmemopen((char *)log, strlen(log), "r");
    FabRoll *roll = fab_roll_read(file, "log", settings ? settings : &FAB_READ_DEFAULTS, error);
    fclose(file);
    if (roll)
        ASSESS(roll);
    return roll;
}

FabRoll *rig_finish(Rig *rig)
{
    fab_tracker_end(rig->tracker, rig->missed);
    FabRoll *roll = roll_from_text(rig->log->str, NULL, NULL);
    ck_assert_ptr_nonnull(roll);
    ck_assert(roll->finished);
    return roll;
}
