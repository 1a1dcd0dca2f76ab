#include "part.h"

/* No roll has more pixels or lines than this, and no arithmetic on them overflows. */
#define LARGEST 1e11
#define SMALLEST_SCALE 1e-6
#define LARGEST_SCALE 1e3
#define LARGEST_STRETCH 100
#define JPEG_START "/9j/"
#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="

/* NAN if it is missing or absurd. */
static double number(const json_t *record, const char *key)
{
    const json_t *value = json_object_get(record, key);
    return json_is_number(value) && fabs(json_number_value(value)) <= LARGEST
               ? json_number_value(value)
               : NAN;
}

static gboolean flag(const json_t *record, const char *key)
{
    return json_is_true(json_object_get(record, key));
}

static gboolean is_scale(double mm)
{
    return mm >= SMALLEST_SCALE && mm <= LARGEST_SCALE;
}

static gboolean is_whole(FabPatch patch)
{
    return !isnan(patch.x + patch.y) && patch.width >= 0 && patch.length >= 0;
}

FabPart *fab_part_new(const json_t *record, FabPartBudget *used)
{
    double offset = number(record, "camera_offset"), lead = number(record, "camera_lead");
    double across = number(record, "mm_across"), along = number(record, "mm_along");
    gboolean scaled = is_scale(across) && is_scale(along);
    if (isnan(offset + lead) || !(scaled || json_is_null(json_object_get(record, "mm_across"))))
        return NULL;

    FabPart *part = g_new(FabPart, 1);
    *part = (FabPart){
        .roll = fab_roll_new(),
        .line_scan = flag(record, "line_scan"),
        .continues = flag(record, "continues"),
        .mm_across = scaled ? across : 0,
        .mm_along = scaled ? along : 0,
        .by_id = g_hash_table_new(NULL, NULL),
        .next_line = 1,
        .stretch = 1,
        .used = used,
    };
    part->roll->name = g_strdup(fab_json_string(record, "name"));
    part->roll->time = g_strdup(fab_json_string(record, "time"));
    part->roll->offset = offset;
    part->roll->lead = lead;
    return part;
}

void fab_part_free(FabPart *part)
{
    fab_roll_free(part->roll);
    g_hash_table_unref(part->by_id);
    g_free(part);
}

static gpointer id_key(double id)
{
    return GSIZE_TO_POINTER((gsize)(gint64)id);
}

static FabRollDefect *find_defect(const FabPart *part, double id)
{
    guint place = isnan(id) ? 0 : GPOINTER_TO_UINT(g_hash_table_lookup(part->by_id, id_key(id)));
    return place ? &g_array_index(part->roll->defects, FabRollDefect, place - 1) : NULL;
}

static void set_picture(FabPart *part, FabRollDefect *defect, const char *picture)
{
    size_t size = picture && g_str_has_prefix(picture, JPEG_START) ? strspn(picture, BASE64) : 0;
    gint64 *used = &part->used->picture_bytes;
    if (size == 0 || picture[size] != '\0' || *used > FAB_MAX_ROLL_PICTURES)
        return;
    *used += (gint64)size - (defect->picture ? (gint64)strlen(defect->picture) : 0);
    g_clear_pointer(&defect->picture, g_ref_string_release);
    defect->picture = g_ref_string_new(picture);
}

/* A later line about a defect replaces the earlier ones. An alarm's line describes it too. */
static gboolean add_defect(FabPart *part, const json_t *record)
{
    double id = number(record, "id"), score = number(record, "score");
    FabPatch patch = {number(record, "x"), number(record, "y"), number(record, "width"),
                      number(record, "length")};
    if (isnan(id + score) || !is_whole(patch))
        return FALSE;

    GArray *defects = part->roll->defects;
    if (!find_defect(part, id)) {
        g_array_append_vals(defects, &(FabRollDefect){.line = part->line}, 1);
        g_hash_table_insert(part->by_id, id_key(id), GUINT_TO_POINTER(defects->len));
        part->used->items++;
    }
    FabRollDefect *defect = find_defect(part, id);
    defect->patch = patch;
    defect->score = score;
    defect->nature = flag(record, "free") ? FAB_NATURE_FREE_SEAM
                                          : fab_nature_of_kind(fab_json_string(record, "kind"));
    set_picture(part, defect, fab_json_string(record, "picture"));
    for (int i = 0; FAB_ALARM_NAMES[i]; i++)
        if (g_strcmp0(fab_json_string(record, "alarm"), FAB_ALARM_NAMES[i]) == 0)
            defect->alarms |= 1U << i;
    return TRUE;
}

static gboolean add_joined(FabPart *part, const json_t *record)
{
    FabRollDefect *piece = find_defect(part, number(record, "id"));
    FabRollDefect *whole = find_defect(part, number(record, "into"));
    if (piece && whole && piece != whole) {
        whole->alarms |= piece->alarms;
        piece->score = NAN; /* for fab_roll_sweep() */
    }
    return TRUE;
}

static void add_gap(FabPart *part, FabPatch patch, gboolean exact, const char *reason)
{
    part->used->items -= part->roll->gaps->len;
    fab_roll_add_gap(part->roll, patch, exact, reason);
    part->used->items += part->roll->gaps->len;
}

/* With no edges, it has no width: it is of the whole roll's. */
static FabPatch stretch_in(const json_t *record)
{
    const double left = number(record, "left"), from = number(record, "from");
    const double length = number(record, "to") - from;

    return isnan(left) ? (FabPatch){0, from, 0, length}
                       : (FabPatch){left, from, number(record, "right") - left, length};
}

static gboolean add_narrow(FabPart *part, const json_t *record)
{
    const FabPatch patch = stretch_in(record);
    GArray *defects = part->roll->defects;
    FabPatch *last =
        part->narrow ? &g_array_index(defects, FabRollDefect, part->narrow - 1).patch : NULL;

    if (!is_whole(patch))
        return FALSE;
    if (last && patch.y <= last->y + last->length && patch.y + patch.length >= last->y) {
        *last = fab_patch_union(*last, patch);
        return TRUE;
    }
    g_array_append_vals(defects, &(FabRollDefect){patch, 1, FAB_NATURE_NARROW, .line = part->line},
                        1);
    part->narrow = defects->len;
    part->used->items++;
    return TRUE;
}

static gboolean add_gauge(FabPart *part, const json_t *record)
{
    const double width = number(record, "width");
    const FabRollGauge gauge = {
        {0, number(record, "at"), width},
        number(record, "least_width") / width,
        {number(record, "left"), number(record, "centre"), number(record, "right")},
        number(record, "across"),
        number(record, "tolerance"),
        flag(record, "lamp_known")};

    if (!isnan(gauge.patch.y) && part->roll->gauges->len < FAB_MAX_ROLL_ITEMS)
        g_array_append_val(part->roll->gauges, gauge);
    return TRUE;
}

static gboolean add_uninspected(FabPart *part, const json_t *record)
{
    const FabPatch patch = stretch_in(record);
    const char *reason = fab_json_string(record, "reason");
    if (!reason || !is_whole(patch))
        return FALSE;
    add_gap(part, patch, flag(record, "exact"), reason);
    return TRUE;
}

static gboolean add_travel(FabPart *part, const json_t *record)
{
    FabPatch extent = {number(record, "left"), number(record, "from")};
    extent.width = number(record, "right") - extent.x;
    extent.length = number(record, "to") - extent.y;
    FabMark mark = {number(record, "position"),
                    {number(record, "encoder"), number(record, "clock")}};
    if (!is_whole(extent) || isnan(mark.y))
        return FALSE;

    /* A lost line may have told of anything in view since the last travel line. */
    if (part->damaged) {
        double from = MIN(part->position, mark.y);
        add_gap(part, (FabPatch){.y = from, .length = MAX(extent.y + extent.length - from, 0)},
                FALSE, "damaged-log");
    }
    part->damaged = FALSE;
    part->position = mark.y;
    part->stretch = fmin(fmax(number(record, "stretch"), 1), LARGEST_STRETCH);
    part->roll->extent = extent;

    GArray *marks = part->roll->marks;
    if ((!isnan(mark.keys[FAB_KEY_ENCODER]) || !isnan(mark.keys[FAB_KEY_CLOCK])) &&
        marks->len < FAB_MAX_ROLL_ITEMS &&
        (marks->len == 0 || mark.y > g_array_index(marks, FabMark, marks->len - 1).y))
        g_array_append_val(marks, mark);
    return TRUE;
}

/* If a lost camera comes back, the tracker itself gives the gap. */
static gboolean add_frame(FabPart *part, const json_t *record)
{
    part->camera_lost = FALSE;
    return add_travel(part, record);
}

static gboolean add_end(FabPart *part, const json_t *record)
{
    part->roll->finished = add_travel(part, record);
    return part->roll->finished;
}

gboolean fab_part_add(FabPart *part, const char *type, const json_t *record)
{
    static const struct {
        const char *type;
        gboolean (*add)(FabPart *part, const json_t *record);
    } readers[] = {{"travel", add_frame},
                   {"defect", add_defect},
                   {"alarm", add_defect},
                   {"joined", add_joined},
                   {"uninspected", add_uninspected},
                   {"roll-end", add_end},
                   {"narrow", add_narrow},
                   {"gauge", add_gauge}};

    double line = number(record, "n");
    if (part->roll->finished || !(line >= part->next_line))
        return FALSE;
    part->damaged |= line > part->next_line;
    part->next_line = line + 1;
    for (gsize i = 0; i < G_N_ELEMENTS(readers); i++)
        if (g_str_equal(type, readers[i].type) && !readers[i].add(part, record))
            part->damaged = TRUE;
    return TRUE;
}

void fab_part_add_notice(FabPart *part, const json_t *record)
{
    FabRollNotice notice = {part->position, g_strdup(fab_json_string(record, "notice")),
                            g_strdup(fab_json_string(record, "detail"))};
    g_array_append_val(part->roll->notices, notice);
    part->used->items++;
}

void fab_part_add_settings(FabPart *part, const json_t *record)
{
    const json_t *values = json_object_get(record, "settings");

    if (!json_is_object(values))
        return;
    GString *json = g_string_new(NULL);
    fab_json_append(json, values, 0);
    part->used->items += 1 + (gint64)(json->len / sizeof(FabRollDefect));
    FabRollSettings settings = {part->position, g_string_free(json, FALSE)};
    g_array_append_val(part->roll->settings, settings);
}

static void mark_cut(FabRoll *roll)
{
    const double vouched = roll->extent.y + roll->extent.length;
    FAB_EACH (FabRollDefect, defect, roll->defects)
        roll->extent.length =
            MAX(roll->extent.length, defect->patch.y + defect->patch.length - roll->extent.y);
    fab_roll_add_gap(
        roll, (FabPatch){.y = vouched, .length = roll->extent.y + roll->extent.length - vouched},
        FALSE, "cut-short");
}

static FabPatch stretch_patch(FabPatch patch, gconstpointer stretch)
{
    return fab_patch_stretch(patch, *(const double *)stretch);
}

FabRoll *fab_part_roll(const FabPart *part, gboolean running)
{
    FabRoll *roll = fab_roll_copy(part->roll);

    fab_roll_sweep(roll);
    roll->finished &= !part->input_cut;
    if (!roll->finished && !running)
        mark_cut(roll);
    fab_roll_move(roll, stretch_patch, &part->stretch);
    return roll;
}
