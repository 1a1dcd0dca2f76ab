#include "map.h"

#include "engine/base/numbers.h"

#define ROWS_A_TASK 16

static void smooth_rows(gpointer data, int task, int worker)
{
    const FabMap *maps = data;

    for (int y = task * ROWS_A_TASK; y < MIN((task + 1) * ROWS_A_TASK, maps->height); y++)
        FAB_CPU_PICK(fab_map_rows)->smooth(&maps[0], y, fab_map_row(&maps[1], y));
}

void fab_map_smooth(const FabMap *map, const FabMap *out, FabWorkers *workers)
{
    fab_workers_run(workers, fab_divide_up(map->height, ROWS_A_TASK), smooth_rows,
                    (FabMap[]){*map, *out});
}
