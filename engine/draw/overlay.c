#include "overlay.h"

#include <math.h>

#include "lettering.h"

#define MASK_OPACITY 110
#define HEAT_OPACITY 150
#define HEAT_FLOOR 0.5F /* lower scores leave the cloth untinted */
#define HEAT_RUN 128    /* pixels that are tinted, or passed over, at a time */

static const FabInk red = {0.92F, 0.1F, 0.12F};
static const FabInk yellow = {1, 0.9F, 0.1F};
static const FabInk amber = {0.8F, 0.45F, 0};
static const FabInk green = {0.05F, 0.45F, 0.2F};
static const FabInk white = {1, 1, 1};

struct FabOverlay {
    FabLettering lettering;
    GByteArray *scratch;

    /* Of the frame being drawn. */
    const FabCanvas *canvas;
    FabPlacement there, back;
    int pen; /* pixels across a line */
};

FabOverlay *fab_overlay_new(void)
{
    FabOverlay *overlay = g_new0(FabOverlay, 1);

    overlay->scratch = g_byte_array_new();
    return overlay;
}

void fab_overlay_free(FabOverlay *overlay)
{
    fab_lettering_clear(&overlay->lettering);
    g_byte_array_unref(overlay->scratch);
    g_free(overlay);
}

static gpointer scratch(FabOverlay *overlay, gsize bytes)
{
    return g_byte_array_set_size(overlay->scratch, (guint)bytes)->data;
}

/* Lines and letters grow with the picture, since a large one is shown small. */
static void begin(FabOverlay *overlay, const FabCanvas *canvas)
{
    int size = (int)(sqrt((double)canvas->image.width * canvas->image.height) / 45);

    overlay->canvas = canvas;
    overlay->pen = CLAMP(size / 16, 1, 6);
    fab_lettering_resize(&overlay->lettering, CLAMP(size, 16, 96));
}

static FabBox grown(FabBox box, int by)
{
    return (FabBox){box.x - by, box.y - by, box.width + 2 * by, box.height + 2 * by};
}

/* The pixel of `within`, in the analysed frame, that the canvas shows at (x, y). */
static void look_back(const FabPlacement *back, const FabBox *within, int x, int y, int *column,
                      int *row)
{
    int across = (int)(back->xx * (x + 0.5) + back->xy * (y + 0.5) + back->x0) - within->x;
    int down = (int)(back->yx * (x + 0.5) + back->yy * (y + 0.5) + back->y0) - within->y;

    *column = CLAMP(across, 0, within->width - 1);
    *row = CLAMP(down, 0, within->height - 1);
}

static void read_scores(FabOverlay *overlay, const FabScene *scene, int y, float *source,
                        float *scores)
{
    const FabBox *visible = &overlay->there.visible;
    const FabBox frame = {0, 0, scene->findings->width, scene->findings->height};
    const gboolean upright = overlay->back.yx == 0;

    if (fab_placement_is_identity(&overlay->there)) {
        fab_saliency_read(scene->saliency, visible->x, y, visible->width, scores);
        return;
    }
    for (int i = 0; i < visible->width; i++) {
        int column = 0;
        int row = 0;
        look_back(&overlay->back, &frame, visible->x + i, y, &column, &row);
        if (!upright)
            fab_saliency_read(scene->saliency, column, row, 1, source + column);
        else if (i == 0)
            fab_saliency_read(scene->saliency, 0, row, frame.width, source);
        scores[i] = source[column];
    }
}

/* Tints a run by how far each score is on the way from `from` to `to`. */
static void tint(const FabOverlay *overlay, FabBox run, const float *scores, float from, float to,
                 FabInk ink)
{
    const float slope = HEAT_OPACITY / (to - from);
    guint8 opacities[HEAT_RUN];
    int any = 0;

    for (int i = 0; i < run.width; i++)
        any |= scores[i] > from;
    if (!any)
        return;
    for (int i = 0; i < run.width; i++) {
        float opacity = (scores[i] - from) * slope;
        opacity = opacity > 0 ? opacity : 0;
        opacities[i] = (guint8)(opacity < HEAT_OPACITY ? opacity : HEAT_OPACITY);
    }
    fab_canvas_blend(overlay->canvas, run, opacities, 0, ink);
}

/* Yellow up to the threshold, and red beyond it. Rows go in pairs, as subsampled chroma does. */
static void draw_heat_map(FabOverlay *overlay, const FabScene *scene)
{
    const FabBox visible = overlay->there.visible;
    const float threshold = 1 / scene->findings->sensitivity;
    float *scores =
        scratch(overlay, ((gsize)visible.width + scene->findings->width) * sizeof(float));

    for (int y = visible.y, rows = 0; y < visible.y + visible.height; y += rows) {
        rows = MIN(2 - y % 2, visible.y + visible.height - y);
        read_scores(overlay, scene, y, scores + visible.width, scores);
        for (int i = 0; i < visible.width; i += HEAT_RUN) {
            const FabBox run = {visible.x + i, y, MIN(HEAT_RUN, visible.width - i), rows};
            tint(overlay, run, scores + i, HEAT_FLOOR * threshold, threshold, yellow);
            tint(overlay, run, scores + i, threshold, 2 * threshold, red);
        }
    }
}

/* The defect's mask where the canvas shows it, in `box`. */
static void place_mask(const FabOverlay *overlay, const FabDefect *defect, FabBox box, guint8 *mask,
                       gssize stride)
{
    const FabBox *own = &defect->box;
    const gboolean unmoved = fab_placement_is_identity(&overlay->there);

    for (int y = box.y; y < box.y + box.height; y++, mask += stride) {
        if (unmoved)
            memcpy(mask, defect->mask + (gsize)(y - own->y) * own->width + box.x - own->x,
                   box.width);
        for (int i = 0; !unmoved && i < box.width; i++) {
            int column = 0;
            int row = 0;
            look_back(&overlay->back, own, box.x + i, y, &column, &row);
            mask[i] = defect->mask[(gsize)row * own->width + column];
        }
    }
}

/* The outline lies outside the mask, so that it hides nothing of the defect. */
static void draw_shape(FabOverlay *overlay, const FabDefect *defect, FabBox box,
                       const FabStyle *style)
{
    const int pen = overlay->pen;
    const FabBox padded = grown(box, 2 * pen);
    const gssize stride = padded.width;
    const gssize size = stride * padded.height;
    const gssize step = pen * stride;
    guint8 *restrict mask = memset(scratch(overlay, 2 * size), 0, size);
    guint8 *restrict shape = mask + size;

    place_mask(overlay, defect, box, mask + 2 * (step + pen), stride);
    if (style->mask) {
        for (gssize i = 0; i < size; i++)
            shape[i] = mask[i] & MASK_OPACITY;
        fab_canvas_blend(overlay->canvas, padded, shape, stride, red);
    }
    if (style->outlines) {
        for (gssize i = step; i < size - step; i++)
            shape[i] = (mask[i - step] | mask[i - pen] | mask[i + pen] | mask[i + step]) & ~mask[i];
        fab_canvas_blend(overlay->canvas, grown(box, pen), shape + step + pen, stride, yellow);
    }
}

static void draw_box(const FabOverlay *overlay, FabBox box)
{
    const int pen = overlay->pen + 1;
    const FabBox sides[] = {
        {box.x, box.y, box.width, pen},
        {box.x, box.y + box.height - pen, box.width, pen},
        {box.x, box.y, pen, box.height},
        {box.x + box.width - pen, box.y, pen, box.height},
    };

    for (guint i = 0; i < G_N_ELEMENTS(sides); i++)
        fab_canvas_fill(overlay->canvas, sides[i], 255, red);
}

/* Moves the label left as far as it needs to fit. */
static void draw_label(const FabOverlay *overlay, int x, int y, const char *text, FabInk ground)
{
    const FabLettering *lettering = &overlay->lettering;
    FabBox label = {x, y, ((int)strlen(text) + 1) * lettering->width, lettering->height};

    label.x = MAX(MIN(x, overlay->canvas->image.width - label.width), 0);
    fab_canvas_fill(overlay->canvas, label, 255, ground);
    fab_lettering_write(lettering, overlay->canvas, label.x + lettering->width / 2, y, text, white);
}

/* Above the box if there is room under the status line, else below it, else beside it. */
static void draw_score(const FabOverlay *overlay, FabBox box, float score)
{
    const int height = overlay->lettering.height;
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    g_ascii_formatd(text, sizeof text, "%.1f", score);
    if (box.y >= 2 * height)
        draw_label(overlay, box.x, box.y - height, text, red);
    else if (box.y + box.height + height <= overlay->canvas->image.height)
        draw_label(overlay, box.x, MAX(box.y + box.height, height), text, red);
    else
        draw_label(overlay, box.x + box.width, MAX(box.y, height), text, red);
}

static void draw_defect(FabOverlay *overlay, const FabDefect *defect, const FabStyle *style)
{
    FabBox box = defect->box;

    if (!fab_placement_move_box(&overlay->there, &box))
        return;
    if (style->mask || style->outlines)
        draw_shape(overlay, defect, box, style);
    box = grown(box, 3 * overlay->pen + 2);
    if (style->boxes)
        draw_box(overlay, box);
    if (style->scores)
        draw_score(overlay, box, defect->score);
}

static void draw_status(const FabOverlay *overlay, const FabScene *scene)
{
    const FabFindings *findings = scene->findings;
    g_autoptr(GString) text = g_string_new(scene->title);
    FabInk ground = red;

    if (scene->title)
        g_string_append(text, "  ");
    if (findings->verdict != FAB_VERDICT_INSPECTED) {
        g_string_append_printf(text, "not inspected: %s", fab_verdict_name(findings->verdict));
        ground = amber;
    } else if (findings->defect_count == 0) {
        g_string_append(text, "clean");
        ground = green;
    } else {
        g_string_append_printf(text, "%d defect%s", findings->defect_count,
                               findings->defect_count > 1 ? "s" : "");
    }
    draw_label(overlay, 0, 0, text->str, ground);
}

void fab_overlay_draw(FabOverlay *overlay, const FabCanvas *canvas, const FabScene *scene,
                      const FabStyle *style)
{
    const FabFindings *findings = scene->findings;
    const FabPlacement unmoved = {
        .xx = 1, .yy = 1, .visible = {0, 0, findings->width, findings->height}};

    begin(overlay, canvas);
    overlay->there = scene->placement ? *scene->placement : unmoved;
    overlay->back = fab_placement_invert(&overlay->there);

    if (style->heat_map && scene->saliency && overlay->there.visible.width > 0)
        draw_heat_map(overlay, scene);
    /* The strongest goes on top. */
    for (int i = findings->defect_count - 1; i >= 0; i--)
        draw_defect(overlay, &findings->defects[i], style);
    if (style->status)
        draw_status(overlay, scene);
}

void fab_overlay_warn(FabOverlay *overlay, const FabCanvas *canvas, const char *text)
{
    begin(overlay, canvas);
    draw_label(overlay, 0, 0, text, amber);
}
