/* Picks one roll out of a log, and lays its parts end to end. */
#include <errno.h>

#include "engine/base/error.h"
#include "engine/roll/tracker.h"
#include "part.h"

#define BOM "\xef\xbb\xbf"

typedef struct FabRollReader {
    const FabReadSettings *settings; /* of this call */
    char *label;
    off_t taken; /* bytes of the log */
    gint64 line_number;
    gint64 rolls;     /* so far */
    char *name;       /* of the latest */
    gboolean wanted;  /* that one */
    gboolean lost;    /* the camera was, since the last part began */
    gint64 strays;    /* records of the wanted roll that belong to no part */
    gint64 matches;   /* rolls that fit the settings, of which the last is kept */
    GPtrArray *parts; /* of that one */
    FabPart *part;    /* the one being read, or NULL */
    FabPartBudget used;
} Reader;

static gboolean fail(const Reader *reader, FabError code, const char *cause, GError **error)
{
    g_set_error(error, FAB_ERROR, (int)code, "%s, line %" G_GINT64_FORMAT ": %s", reader->label,
                reader->line_number, cause);
    return FALSE;
}

static gboolean is_wanted(const Reader *reader)
{
    const char *roll = reader->settings->roll;
    g_autofree char *place = g_strdup_printf("#%" G_GINT64_FORMAT, reader->rolls);
    return !roll || g_strcmp0(roll, reader->name) == 0 || g_str_equal(roll, place);
}

static void begin_roll(Reader *reader, const char *name)
{
    reader->rolls++;
    g_free(reader->name);
    reader->name = g_strdup(name);
    reader->wanted = is_wanted(reader);
    if (!reader->wanted)
        return;
    g_ptr_array_set_size(reader->parts, 0);
    reader->used = (FabPartBudget){0};
    reader->matches++;
    if (reader->rolls > 1)
        reader->strays = 0;
}

static gboolean begin_part(Reader *reader, const json_t *record, GError **error)
{
    if (json_number_value(json_object_get(record, "version")) > FAB_ROLL_VERSION)
        return fail(reader, FAB_ERROR_VERSION, "this roll was logged by a later release", error);
    FabPart *part = fab_part_new(record, &reader->used);
    if (!part)
        return fail(reader, FAB_ERROR_CORRUPT, "the roll's scale or camera is damaged", error);

    /* A run that was started again goes on with its roll, if anything says that it is the same. */
    const char *name = part->roll->name;
    if (reader->rolls == 0 || g_strcmp0(name, reader->name) != 0 ||
        !(name || part->continues || reader->lost))
        begin_roll(reader, name);
    reader->lost = FALSE;
    reader->part = reader->wanted ? part : NULL;
    if (!reader->wanted) {
        fab_part_free(part);
        return TRUE;
    }
    g_ptr_array_add(reader->parts, part);
    reader->used.items += 16; /* about what an empty part weighs */
    return TRUE;
}

static gboolean read_record(Reader *reader, const json_t *record, GError **error)
{
    const char *type = fab_json_string(record, "record");
    FabPart *part = reader->part;
    if (!type)
        return TRUE;
    if (g_str_equal(type, "roll"))
        return begin_part(reader, record, error);

    if (json_object_get(record, "n")) {
        if (part)
            part->line = reader->line_number;
        if (part ? !fab_part_add(part, type, record) : reader->rolls == 0)
            reader->strays++;
    } else if (g_strcmp0(fab_json_string(record, "reason"), "camera-lost") == 0) {
        reader->lost = TRUE;
        if (part)
            part->camera_lost = TRUE;
    } else if (part && g_str_equal(type, "source-lost")) {
        part->camera_lost = TRUE;
    } else if (part && g_str_equal(type, "notice") && fab_json_string(record, "detail")) {
        fab_part_add_notice(part, record);
    } else if (part && g_str_equal(type, "settings")) {
        fab_part_add_settings(part, record);
    } else if (part && g_str_equal(type, "input-cut")) {
        part->input_cut = TRUE;
    }
    if (reader->used.items > FAB_MAX_ROLL_ITEMS)
        return fail(reader, FAB_ERROR_LIMIT,
                    "the roll has over " G_STRINGIFY(FAB_MAX_ROLL_ITEMS) " defects and gaps",
                    error);
    return TRUE;
}

/* Frames' lines are most of a log, and are not parsed. A record that cannot be parsed shows as a
 * jump in the numbers of those around it. */
static gboolean read_line(Reader *reader, const char *line, GError **error)
{
    if (!strstr(line, "\"record\""))
        return TRUE;
    if (g_str_has_prefix(line, BOM))
        line += strlen(BOM);
    g_autoptr(json_t) record = json_loads(line, 0, NULL);
    return !record || read_record(reader, record, error);
}

static gboolean read_lines(Reader *reader, FILE *log, GError **error)
{
    /* fgets() stops at the limit, where getline() would fill the memory. */
    int size = FAB_MAX_LOG_LINE + 2;
    g_autofree char *line = g_malloc(size);
    line[size - 1] = 'x';
    if (reader->taken > 0)
        fseeko(log, reader->taken, SEEK_SET);
    while (fgets(line, size, log) && !(reader->settings->running && feof(log))) {
        reader->taken = ftello(log);
        reader->line_number++;
        if (line[size - 1] == '\0' && line[size - 2] != '\n')
            return fail(reader, FAB_ERROR_LIMIT, "the line is over 1 MiB long", error);
        line[size - 1] = '\0';
        if (reader->line_number == 1 && g_str_has_prefix(line, "\xff\xfe"))
            return fail(reader, FAB_ERROR_CORRUPT, "this is UTF-16: save it as UTF-8", error);
        if (!read_line(reader, line, error))
            return FALSE;
        line[size - 1] = 'x';
    }
    if (!ferror(log))
        return TRUE;
    int cause = errno;
    g_set_error(error, G_FILE_ERROR, (int)g_file_error_from_errno(cause), "cannot read %s: %s",
                reader->label, g_strerror(cause));
    return FALSE;
}

/* `data` is a patch: where the origin goes, and the size of a pixel. */
static FabPatch scale_and_shift(FabPatch patch, gconstpointer data)
{
    const FabPatch *pixel = data;
    return (FabPatch){pixel->x + patch.x * pixel->width, pixel->y + patch.y * pixel->length,
                      patch.width * pixel->width, patch.length * pixel->length};
}

/* Its size is 0 without a scale. */
static FabPatch pixel_of(const FabPart *part, const FabReadSettings *settings)
{
    FabPatch pixel = {.width = part->mm_across, .length = part->mm_along};
    if (settings->mm_per_pixel > 0) {
        pixel.length = settings->mm_per_pixel * (pixel.width > 0 ? pixel.length / pixel.width : 1);
        pixel.width = settings->mm_per_pixel;
    }
    if (settings->mm_per_row > 0 && part->line_scan && pixel.width > 0)
        pixel.length = settings->mm_per_row;
    return pixel;
}

static FabRoll *join_parts(const Reader *reader)
{
    FabRoll *roll = fab_roll_new();
    FabPart **parts = (FabPart **)reader->parts->pdata;
    guint count = reader->parts->len;

    /* An application may set the scale only once the first frames have passed. */
    FabPatch pixel = {0};
    for (guint i = 0; i < count && pixel.width == 0; i++)
        pixel = pixel_of(parts[i], reader->settings);
    roll->scaled = pixel.width > 0;
    if (!roll->scaled)
        pixel = (FabPatch){.width = 1, .length = 1};

    double longest = -1;
    for (guint i = 0; i < count; i++) {
        g_autoptr(FabRoll) part =
            fab_part_roll(parts[i], reader->settings->running && i + 1 == count);
        roll->finished = part->finished;
        if (pixel_of(parts[i], reader->settings).width > 0)
            pixel = pixel_of(parts[i], reader->settings);
        pixel.y = i ? roll->extent.y + roll->extent.length - part->extent.y * pixel.length : 0;
        fab_roll_move(part, scale_and_shift, &pixel);
        fab_roll_take(roll, part);

        double end = part->extent.y + part->extent.length,
               start = i ? roll->extent.y : part->extent.y;
        if (part->extent.length > longest) {
            longest = part->extent.length;
            roll->extent = part->extent;
        }
        roll->extent.y = start;
        roll->extent.length = end - start;
        if (part->finished && (i + 1 < count || parts[i]->camera_lost))
            fab_roll_add_gap(roll, (FabPatch){.y = end}, FALSE,
                             parts[i]->camera_lost ? "camera-lost" : "restart");
    }
    const FabRoll *last = parts[count - 1]->roll;
    roll->name = g_strdup(last->name);
    roll->time = g_strdup(parts[0]->roll->time);
    roll->offset = isnan(reader->settings->offset) ? last->offset : reader->settings->offset;
    roll->lead = isnan(reader->settings->lead) ? last->lead : reader->settings->lead;
    return roll;
}

static void add_notes(const Reader *reader, FabRoll *roll)
{
    if (reader->matches > 1)
        fab_roll_note(roll, "%s holds %" G_GINT64_FORMAT " rolls%s, and this is the last.",
                      reader->label, reader->matches,
                      reader->settings->roll ? " of this name" : "");
    if (!roll->finished && !reader->settings->running)
        fab_roll_note(roll,
                      "%s stops before the roll's end. What came later is not in this report.",
                      reader->label);
    if (reader->used.picture_bytes > FAB_MAX_ROLL_PICTURES)
        fab_roll_note(roll, "%s has too many pictures, so later defects have none.", reader->label);
    if (reader->strays > 0) {
        fab_roll_note(roll,
                      "%s has %" G_GINT64_FORMAT " records out of order, which were left out.",
                      reader->label, reader->strays);
        fab_roll_add_gap(roll, (FabPatch){.y = roll->extent.y + roll->extent.length}, FALSE,
                         "damaged-log");
    }
}

FabRollReader *fab_roll_reader_new(const char *label)
{
    const Reader reader = {.label = g_strdup(label),
                           .parts = g_ptr_array_new_with_free_func((GDestroyNotify)fab_part_free)};
    return g_memdup2(&reader, sizeof reader);
}

void fab_roll_reader_free(FabRollReader *reader)
{
    g_ptr_array_unref(reader->parts);
    g_free(reader->label);
    g_free(reader->name);
    g_free(reader);
}

FabRoll *fab_roll_reader_read(FabRollReader *reader, FILE *log, const FabReadSettings *settings,
                              GError **error)
{
    const char *label = reader->label;

    reader->settings = settings;
    if (!read_lines(reader, log, error))
        return NULL;
    if (reader->rolls == 0) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT,
                    "%s holds no roll: that takes the log of a stream, with defecttracker before "
                    "defectlog",
                    label);
        return NULL;
    }
    if (reader->parts->len == 0) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT,
                    "%s has no roll \"%s\" among its %" G_GINT64_FORMAT, label, settings->roll,
                    reader->rolls);
        return NULL;
    }

    FabRoll *roll = join_parts(reader);
    add_notes(reader, roll);
    FAB_EACH (FabRollGap, gap, roll->gaps) {
        if (gap->patch.width > 0)
            continue;
        gap->patch.x = roll->extent.x;
        gap->patch.width = roll->extent.width;
    }
    FAB_EACH (FabRollDefect, defect, roll->defects)
        defect->camera = settings->camera;
    g_array_append_val(roll->strips, roll->extent);
    fab_roll_move(roll, scale_and_shift, &(FabPatch){roll->offset, 0, 1, 1});
    return roll;
}

FabRoll *fab_roll_read(FILE *log, const char *label, const FabReadSettings *settings,
                       GError **error)
{
    g_autoptr(FabRollReader) reader = fab_roll_reader_new(label);

    return fab_roll_reader_read(reader, log, settings, error);
}
