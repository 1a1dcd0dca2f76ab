/* libFuzzer target for the log reader. A form feed splits the input into two cameras' logs. */
#include <math.h>
#include <stdint.h>

#include "engine/roll/roll.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static FabRoll *read_camera(const uint8_t *data, size_t size, double offset)
{
    FILE *log = size > 0 ? fmemopen((void *)data, size, "r") : NULL;
    if (!log)
        return NULL;
    FabReadSettings settings = FAB_READ_DEFAULTS;
    settings.offset = offset;
    FabRoll *roll = fab_roll_read(log, "log", &settings, NULL);
    fclose(log);
    return roll;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *split = size > 0 ? memchr(data, '\f', size) : NULL;
    size_t first = split ? (size_t)(split - data) : size;
    g_autoptr(FabRoll) left = read_camera(data, first, NAN);
    g_autoptr(FabRoll) right = split ? read_camera(split + 1, size - first - 1, 50) : NULL;
    g_autoptr(FabRoll) roll =
        left ? fab_roll_merge((FabRoll *[]){left, right}, right ? 2 : 1, NULL) : NULL;
    if (roll) {
        FabAssessment result = fab_roll_assess(roll, FAB_MM_PER_YARD, FAB_DEFAULT_LIMIT);
        g_assert(result.points >= 0 && result.inspected_area <= result.area);
        g_assert(result.grade != FAB_GRADE_PASS || roll->finished);
    }
    return 0;
}
