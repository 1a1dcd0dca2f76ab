#include "roll-private.h"

#include <math.h>

#define OPEN_GAPS 16 /* the latest, which a new one may carry on */

static void clear_defect(gpointer defect)
{
    g_clear_pointer(&((FabRollDefect *)defect)->picture, g_ref_string_release);
}

static void clear_gap(gpointer gap)
{
    g_free(((FabRollGap *)gap)->reason);
}

static void clear_notice(gpointer notice)
{
    g_free(((FabRollNotice *)notice)->code);
    g_free(((FabRollNotice *)notice)->text);
}

static void clear_settings(gpointer settings)
{
    g_free(((FabRollSettings *)settings)->json);
}

static GArray *new_array(guint item_size, GDestroyNotify clear)
{
    GArray *array = g_array_new(FALSE, FALSE, item_size);
    g_array_set_clear_func(array, clear);
    return array;
}

FabRoll *fab_roll_new(void)
{
    FabRoll *roll = g_new(FabRoll, 1);
    *roll = (FabRoll){
        .strips = new_array(sizeof(FabPatch), NULL),
        .defects = new_array(sizeof(FabRollDefect), clear_defect),
        .gaps = new_array(sizeof(FabRollGap), clear_gap),
        .notices = new_array(sizeof(FabRollNotice), clear_notice),
        .gauges = new_array(sizeof(FabRollGauge), NULL),
        .settings = new_array(sizeof(FabRollSettings), clear_settings),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .marks = new_array(sizeof(FabMark), NULL),
    };
    return roll;
}

static void append_all(GArray *array, const GArray *other)
{
    g_array_append_vals(array, other->data, other->len);
}

FabRoll *fab_roll_copy(const FabRoll *roll)
{
    FabRoll *copy = fab_roll_new();

    copy->name = g_strdup(roll->name);
    copy->time = g_strdup(roll->time);
    copy->scaled = roll->scaled;
    copy->finished = roll->finished;
    copy->extent = roll->extent;
    copy->offset = roll->offset;
    copy->lead = roll->lead;
    append_all(copy->strips, roll->strips);
    append_all(copy->defects, roll->defects);
    append_all(copy->gaps, roll->gaps);
    append_all(copy->notices, roll->notices);
    append_all(copy->gauges, roll->gauges);
    append_all(copy->settings, roll->settings);
    append_all(copy->marks, roll->marks);
    for (guint i = 0; i < roll->notes->len; i++)
        g_ptr_array_add(copy->notes, g_strdup(roll->notes->pdata[i]));
    FAB_EACH (FabRollDefect, defect, copy->defects)
        defect->picture = defect->picture ? g_ref_string_acquire(defect->picture) : NULL;
    FAB_EACH (FabRollGap, gap, copy->gaps)
        gap->reason = g_strdup(gap->reason);
    FAB_EACH (FabRollNotice, notice, copy->notices)
        *notice = (FabRollNotice){notice->y, g_strdup(notice->code), g_strdup(notice->text)};
    FAB_EACH (FabRollSettings, settings, copy->settings)
        settings->json = g_strdup(settings->json);
    return copy;
}

void fab_roll_free(FabRoll *roll)
{
    g_free(roll->name);
    g_free(roll->time);
    g_array_unref(roll->strips);
    g_array_unref(roll->defects);
    g_array_unref(roll->gaps);
    g_array_unref(roll->notices);
    g_array_unref(roll->gauges);
    g_array_unref(roll->settings);
    g_ptr_array_unref(roll->notes);
    g_array_unref(roll->marks);
    g_free(roll);
}

void fab_roll_note(FabRoll *roll, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(roll->notes, g_utf8_make_valid(note, -1));
}

void fab_roll_add_gap(FabRoll *roll, FabPatch patch, gboolean exact, const char *reason)
{
    /* Each frame gives gaps of its own, which people want to see as one for each cause and lane. */
    for (guint back = 1; back <= MIN(roll->gaps->len, OPEN_GAPS); back++) {
        FabRollGap *open = &g_array_index(roll->gaps, FabRollGap, roll->gaps->len - back);
        const FabPatch was = open->patch;
        if (open->exact != exact || !g_str_equal(open->reason, reason) || patch.y < was.y ||
            patch.y > was.y + was.length || patch.x > was.x + was.width ||
            was.x > patch.x + patch.width)
            continue;
        /* A second estimate of one gap replaces the first. */
        open->patch = !exact && patch.y == was.y ? patch : fab_patch_union(was, patch);
        return;
    }
    FabRollGap gap = {patch, exact, g_strdup(reason)};
    g_array_append_val(roll->gaps, gap);
}

void fab_roll_move(FabRoll *roll, FabMoveFunc move, gconstpointer data)
{
    roll->extent = move(roll->extent, data);
    FAB_EACH (FabPatch, strip, roll->strips)
        *strip = move(*strip, data);
    FAB_EACH (FabRollDefect, defect, roll->defects)
        defect->patch = move(defect->patch, data);
    FAB_EACH (FabRollGap, gap, roll->gaps)
        gap->patch = move(gap->patch, data);
    FAB_EACH (FabRollNotice, notice, roll->notices)
        notice->y = move((FabPatch){.y = notice->y}, data).y;
    FAB_EACH (FabRollGauge, gauge, roll->gauges) {
        const FabPatch place = move((FabPatch){gauge->patch.x, gauge->patch.y, 1}, data);
        gauge->patch = (FabPatch){place.x, place.y, gauge->patch.width * place.width};
    }
    FAB_EACH (FabRollSettings, settings, roll->settings)
        settings->y = move((FabPatch){.y = settings->y}, data).y;
    FAB_EACH (FabMark, mark, roll->marks)
        mark->y = move((FabPatch){.y = mark->y}, data).y;
}

void fab_roll_sweep(FabRoll *roll)
{
    for (guint i = roll->defects->len; i-- > 0;)
        if (isnan(g_array_index(roll->defects, FabRollDefect, i).score))
            g_array_remove_index_fast(roll->defects, i);
}

static void take_items(GArray *array, GArray *other)
{
    gsize count;
    g_autofree gpointer items = g_array_steal(other, &count);
    g_array_append_vals(array, items, (guint)count);
}

void fab_roll_take(FabRoll *roll, FabRoll *other)
{
    take_items(roll->defects, other->defects);
    take_items(roll->gaps, other->gaps);
    take_items(roll->notices, other->notices);
    take_items(roll->gauges, other->gauges);
    take_items(roll->settings, other->settings);
    take_items(roll->marks, other->marks);
    while (other->notes->len > 0)
        g_ptr_array_add(roll->notes, g_ptr_array_steal_index(other->notes, 0));
}

FabPatch fab_patch_union(FabPatch a, FabPatch b)
{
    double x = MIN(a.x, b.x), y = MIN(a.y, b.y);
    return (FabPatch){x, y, MAX(a.x + a.width, b.x + b.width) - x,
                      MAX(a.y + a.length, b.y + b.length) - y};
}

int fab_patch_order(gconstpointer a, gconstpointer b)
{
    const FabPatch *first = a, *second = b;
    return first->y != second->y ? FAB_ORDER(first->y, second->y) : FAB_ORDER(first->x, second->x);
}
