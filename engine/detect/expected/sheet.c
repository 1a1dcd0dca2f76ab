#include "sheet.h"

#include "engine/base/numbers.h"

#include <math.h>

#define ROWS_A_TASK 8

typedef struct {
    FabSheet sheet;
    FabScratch memory;
} Kept;

gsize fab_sheet_floats(const FabSheet *sheet)
{
    return (gsize)sheet->width * sheet->height * (sheet->plane_count + 1 + 4);
}

FabSheet fab_sheet_in(FabScratch *scratch, int width, int height, int plane_count)
{
    FabSheet sheet = {width, height, plane_count};
    float *memory = fab_scratch_floats(scratch, fab_sheet_floats(&sheet));

    for (int k = 0; k < plane_count; k++)
        sheet.planes[k] = fab_map_take(&memory, width, height);
    sheet.inset = fab_map_take(&memory, width, height);
    sheet.fine = fab_map_take(&memory, 2 * width, 2 * height);
    return sheet;
}

typedef struct {
    const FabView *view;
    FabSheet rough; /* not yet smoothed */
} Job;

static void make_rows(gpointer data, int task, int worker)
{
    const Job *job = data;
    const FabSheet *sheet = &job->rough;

    for (int y = task * ROWS_A_TASK; y < MIN((task + 1) * ROWS_A_TASK, sheet->height); y++) {
        FAB_CPU_PICK(fab_sheet_rows)->make(job->view, sheet, y);
        memcpy(fab_map_row(&sheet->inset, y), fab_map_row(&job->view->cloth->inset, y),
               sizeof(float) * sheet->width);
    }
}

static void repeat_outwards(const FabMap *map, const FabMap *inset, FabMargins margins)
{
    const int scale = map->width / inset->width;

    for (FabSide side = 0; side < FAB_SIDES; side++) {
        const FabApproach from = fab_approach(side, map->width, map->height);
        for (int line = 0; line < from.lines && margins.sides[side]; line++) {
            const int edge = scale * fab_blocks_off_cloth(inset, side, line / scale);
            for (int depth = 0; depth < edge && edge < from.depth; depth++)
                map->values[fab_approach_index(&from, line, depth)] =
                    map->values[fab_approach_index(&from, line, edge)];
        }
    }
}

FabSheet fab_sheet_of(const FabView *view, FabScratch *scratch, FabScratch *work,
                      FabWorkers *workers)
{
    const FabWeb *cloth = view->cloth;
    const FabSheet sheet = fab_sheet_in(scratch, fab_divide_up(cloth->cells.box.width, FAB_BLOCK),
                                        fab_divide_up(cloth->cells.box.height, FAB_BLOCK),
                                        view->capture->colour ? FAB_PLANES : FAB_GREY_PLANES);
    float *memory = fab_scratch_floats(work, 5 * fab_map_area(&sheet.inset));
    Job job = {view, sheet};
    FabMap *texture = &job.rough.planes[FAB_PLANE_TEXTURE];

    *texture = fab_map_take(&memory, sheet.width, sheet.height);
    job.rough.fine = fab_map_take(&memory, sheet.fine.width, sheet.fine.height);
    fab_workers_run(workers, fab_divide_up(sheet.height, ROWS_A_TASK), make_rows, &job);
    for (int k = 0; k < sheet.plane_count; k++)
        repeat_outwards(&job.rough.planes[k], &sheet.inset, cloth->margins);
    repeat_outwards(&job.rough.fine, &sheet.inset, cloth->margins);
    /* A weave never matches yarn for yarn, and would only add to the noise. */
    fab_map_smooth(texture, &sheet.planes[FAB_PLANE_TEXTURE], workers);
    fab_map_smooth(&job.rough.fine, &sheet.fine, workers);
    return sheet;
}

FabSheet *fab_sheet_new(int width, int height, int plane_count)
{
    Kept *kept = g_atomic_rc_box_new0(Kept);

    kept->sheet = fab_sheet_in(&kept->memory, width, height, plane_count);
    return &kept->sheet;
}

static void keep_map(const FabMap *from, float less, float step, const FabMap *to)
{
    for (gsize i = 0; i < fab_map_area(to); i++)
        to->values[i] = step * (float)fab_nearest_short((from->values[i] - less) / step);
}

FabSheet *fab_sheet_keep(const FabSheet *sheet, float shade, gsize most_blocks)
{
    FabSheet *kept =
        fab_sheet_new(sheet->width, (int)MIN((gsize)sheet->height, most_blocks / sheet->width),
                      sheet->plane_count);

    for (int k = 0; k < sheet->plane_count; k++)
        keep_map(&sheet->planes[k], k == FAB_PLANE_SHADE ? shade : 0, FAB_SHEET_STEP,
                 &kept->planes[k]);
    keep_map(&sheet->inset, 0, 1, &kept->inset);
    keep_map(&sheet->fine, shade, FAB_SHEET_STEP, &kept->fine);
    return kept;
}

FabSheet *fab_sheet_ref(FabSheet *sheet)
{
    return g_atomic_rc_box_acquire(sheet);
}

static void clear(gpointer data)
{
    fab_scratch_clear(&((Kept *)data)->memory);
}

void fab_sheet_unref(FabSheet *sheet)
{
    g_atomic_rc_box_release_full(sheet, clear);
}
