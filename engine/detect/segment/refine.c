#include "refine.h"

#include "copies.h"
#include "engine/base/numbers.h"
#include "engine/detect/regions.h"
#include "optimal.h"

#include <math.h>

#define TILE 56 /* pixels over which cloth is taken to be in step with its copies */
#define MOST_BLURS 8
/* Pixels. Gaps are closed on trial by the first; and then for good, the more as that is broad. */
#define CLOSING 4
#define THIN 4
#define CLOSING_GAIN 1.5F

/* In multiples of sound cloth's mean difference: the least threshold that is believed, and the most
 * that is needed. */
#define CLEAR 2.0F
#define AMPLE 5.5F
#define LEAST_KEPT 0.08F /* less than this share is a detail of the defect, not its outline */
/* The share of sound pixels over it, against that of suspect ones. With more, the copies are of
 * another part of a pattern. */
#define MOST_STRAY 0.25F

typedef struct {
    FabWindow window;
    FabBox box; /* within the window */
    float *differences, *spare;
} Sheet;

static gboolean compare_tiles(const Sheet *sheet)
{
    const FabBox box = sheet->box;
    const int columns = fab_divide_up(box.width, TILE), rows = fab_divide_up(box.height, TILE);

    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            int x = column * box.width / columns, y = row * box.height / rows;
            FabBox tile = {box.x + x, box.y + y, (column + 1) * box.width / columns - x,
                           (row + 1) * box.height / rows - y};
            if (!FAB_CPU_PICK(fab_copies_kernel)->compare(&sheet->window, tile, sheet->differences))
                return FALSE;
        }
    return TRUE;
}

/* A 3 x 3 binomial filter. The box's rim stays as it is. */
static void blur(const Sheet *sheet)
{
    const FabBox box = sheet->box;
    const int stride = sheet->window.width;

    for (int pass = 0; pass < 2; pass++) {
        const float *from = pass ? sheet->spare : sheet->differences;
        float *to = pass ? sheet->differences : sheet->spare;
        const int step = pass ? 1 : stride;
        for (int y = box.y + 1; y < box.y + box.height - 1; y++) {
            const int first = y * stride + box.x + pass, end = first + box.width - 2 * pass;
#pragma omp simd
            for (int at = first; at < end; at++)
                to[at] = (from[at - step] + 2 * from[at] + from[at + step]) / 4;
        }
    }
}

static float count_sound_over(const Sheet *sheet, float level)
{
    const FabBox box = sheet->box;
    int count = 0;

    for (int y = box.y + 1; y < box.y + box.height - 1; y++)
        for (int at = y * sheet->window.width + box.x + 1, end = at + box.width - 2; at < end; at++)
            count += (sheet->window.suspect[at] == 0) & (fabsf(sheet->differences[at]) > level);
    return (float)count;
}

/* The optimal threshold of the suspect pixels' differences, or 0 if it does not stand clear of the
 * sound ones'. */
static float clear_level(const Sheet *sheet)
{
    const FabBox box = sheet->box;
    guint32 histogram[FAB_GREY_LEVELS] = {0}, suspects = 0, kept = 0;
    float highest = 1e-6F, noise = 0, sound = 1e-3F;

    for (int y = box.y + 1; y < box.y + box.height - 1; y++) {
        const int first = y * sheet->window.width + box.x + 1;
#pragma omp simd reduction(max : highest) reduction(+ : noise, sound)
        for (int at = first; at < first + box.width - 2; at++) {
            float size = fabsf(sheet->differences[at]), is_sound = sheet->window.suspect[at] == 0;
            highest = MAX(highest, size);
            noise += is_sound * size;
            sound += is_sound;
        }
    }
    const float scale = (FAB_GREY_LEVELS - 1) / highest;
    for (int y = box.y + 1; y < box.y + box.height - 1; y++)
        for (int at = y * sheet->window.width + box.x + 1, end = at + box.width - 2; at < end; at++)
            histogram[(int)(scale * fabsf(sheet->differences[at]))] +=
                sheet->window.suspect[at] != 0;

    const float level = fab_optimal_threshold(histogram);
    for (int grey = 0; grey < FAB_GREY_LEVELS; grey++) {
        suspects += histogram[grey];
        kept += grey > level ? histogram[grey] : 0;
    }
    noise /= sound;
    if (count_sound_over(sheet, level / scale) / sound >
        MOST_STRAY * (float)kept / (float)MAX(suspects, 1))
        return 0;
    return level / scale > CLEAR * noise && kept > LEAST_KEPT * suspects
               ? MIN(level / scale, AMPLE * noise)
               : 0;
}

/* Grows the marks by a pixel, or with `flip` of 255 shrinks them; `square` takes in the corners.
 * `spare` holds one more row than the box, and 2 bytes. */
static void spread_marks(guint8 *marks, FabBox box, guint8 flip, gboolean square,
                         guint8 *restrict spare)
{
    for (gsize y = 0; y < (gsize)box.height; y++) {
        const guint8 *own = marks + y * box.width, *above = y ? own - box.width : own;
        const guint8 *below = y + 1 < (gsize)box.height ? own + box.width : own;
        for (int x = 0; x < box.width; x++)
            spare[y * box.width + x] = (above[x] ^ flip) | (own[x] ^ flip) | (below[x] ^ flip);
    }
    for (gsize y = 0; y < (gsize)box.height; y++) {
        guint8 *own = marks + y * box.width, *row = spare + (gsize)box.width * box.height;
        const guint8 *columns = spare + y * box.width;
        for (int x = 0; x < box.width; x++)
            row[x + 1] = square ? columns[x] : own[x] ^ flip;
        row[0] = row[box.width + 1] = 0;
        for (int x = 0; x < box.width; x++)
            own[x] = (row[x] | columns[x] | row[x + 2]) ^ flip;
    }
}

/* Where a defect happens to have the shade of sound cloth, it is still the defect. */
static void close_gaps(guint8 *marks, FabBox box, int radius, guint8 *spare)
{
    for (int i = 0; i < 2 * radius; i++)
        spread_marks(marks, box, i < radius ? 0 : 255, i % 2, spare);
}

/* Twice the area over the perimeter. */
static float breadth_of(const guint8 *marks, FabBox box)
{
    int area = 0, perimeter = 1;

    for (int at = box.width; at < box.width * box.height; at++) {
        area += marks[at] != 0;
        perimeter += (marks[at] != marks[at - 1]) + (marks[at] != marks[at - box.width]);
    }
    return 2 * (float)area / (float)perimeter;
}

/* Floods from the rim. A row's ends count as neighbours, since both are on the rim. */
static void fill_holes(guint8 *marks, FabBox box, int *stack)
{
    const int area = box.width * box.height;
    int waiting = 0;

    for (int at = 0; at < area; at++) {
        const int x = at % box.width;
        if (!marks[at] &&
            (x == 0 || x == box.width - 1 || at < box.width || at >= area - box.width))
            marks[stack[waiting++] = at] = 1;
    }
    while (waiting > 0) {
        const int at = stack[--waiting],
                  around[] = {at - 1, at + 1, at - box.width, at + box.width};
        for (int i = 0; i < 4; i++)
            if (around[i] >= 0 && around[i] < area && !marks[around[i]])
                marks[stack[waiting++] = around[i]] = 1;
    }
    for (int at = 0; at < area; at++)
        marks[at] = marks[at] == 1 ? 0 : 255;
}

gboolean fab_refine_outline(const FabImage *image, FabBox cloth, FabBox box, guint8 *marks,
                            FabScratch *scratch)
{
    const FabBox frame = fab_box_grow(box, FAB_COPIES_REACH, cloth);
    const gsize area = (gsize)frame.width * frame.height;
    float *luma = fab_scratch_floats(scratch, 4 * area + FAB_COPIES_SLACK);
    float *differences = luma + area + FAB_COPIES_SLACK;
    guint8 *suspect = (guint8 *)(differences + 2 * area);
    const Sheet sheet = {{frame.width, frame.height, luma, suspect},
                         {box.x - frame.x, box.y - frame.y, box.width, box.height},
                         differences,
                         differences + area};
    const gsize corner = (gsize)sheet.box.y * frame.width + sheet.box.x;

    memset(luma + area, 0, sizeof(float) * FAB_COPIES_SLACK);
    memset(suspect, 0, area);
    for (int y = 0; y < frame.height; y++)
        fab_image_read_luma(image, frame.x, frame.y + y, frame.width,
                            luma + (gsize)y * frame.width);
    for (gsize y = 0; y < (gsize)box.height; y++)
        memcpy(suspect + corner + y * frame.width, marks + y * box.width, box.width);
    if (!compare_tiles(&sheet))
        return FALSE;

    /* A faint stain stands out only once the cloth's own roughness is averaged away. */
    float level = 0;
    for (int blurs = 0, next = 1; level == 0 && next <= MOST_BLURS; next *= 2) {
        for (; blurs < next; blurs++)
            blur(&sheet);
        level = clear_level(&sheet);
    }
    if (level == 0)
        return FALSE;
    for (gsize y = 0; y < (gsize)box.height; y++)
        for (int x = 0; x < box.width; x++)
            marks[y * box.width + x] &=
                fabsf(differences[corner + y * frame.width + x]) > level ? 255 : 0;
    memcpy(suspect, marks, (gsize)box.width * box.height);
    close_gaps(suspect, box, CLOSING, (guint8 *)luma);
    const float radius = CLOSING_GAIN * (breadth_of(suspect, box) - THIN);
    close_gaps(marks, box, (int)fab_clamp(radius, 1, 2 * CLOSING), (guint8 *)luma);
    fill_holes(marks, box, (int *)luma);
    return TRUE;
}
