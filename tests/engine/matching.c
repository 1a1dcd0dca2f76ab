/* The kernels that match and blend remembered cloth, against their definitions. */
#include "compare.h"

#include "engine/detect/expected/blend.h"

enum {
    WIDTH = 56,
    HEIGHT = 40
};

/* Smooth, and like itself nowhere else. Tints are fainter than the shade. */
static double wave_at(int plane, double x, double y)
{
    const double waves = sin(0.005 * x * x + 0.3 * x + 0.05 * y + plane) +
                         cos(0.006 * y * y + 0.35 * y - 0.002 * x * y);

    return waves / (plane < FAB_GREY_PLANES ? 6 : 16);
}

/* A plane, or with FAB_PLANES the fine map. */
static const FabMap *map_of(const FabSheet *sheet, int plane)
{
    return plane == FAB_PLANES ? &sheet->fine : &sheet->planes[plane];
}

static FabSheet *sheet_of_waves(double across, double down)
{
    FabSheet *sheet = fab_sheet_new(WIDTH, HEIGHT, FAB_PLANES);

    for (int plane = 0; plane <= FAB_PLANES; plane++) {
        const FabMap *map = map_of(sheet, plane);
        for (int y = 0; y < map->height; y++)
            for (int x = 0; x < map->width; x++)
                fab_map_row(map, y)[x] = (float)wave_at(plane, x + across, y + down);
    }
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        sheet->inset.values[i] = 1000;
    return sheet;
}

static double read_between(const FabMap *map, double x, double y)
{
    double sum = 0;

    for (int row = (int)y; row < y + 1; row++)
        for (int column = (int)x; column < x + 1; column++)
            sum += (1 - fabs(column - x)) * (1 - fabs(row - y)) * fab_map_row(map, row)[column];
    return sum;
}

START_TEST(a_blend_is_the_weighted_mean_of_its_matches)
{
    FabSheet *known = sheet_of_waves(0, 0), *blended = fab_sheet_new(WIDTH, HEIGHT, FAB_PLANES);
    FabMemory *memory = fab_memory_new((const FabSheet *[]){known}, 1, FAB_PLANES, 512, NULL);
    /* The last lies in the sheet's very corner. */
    const FabMatches patch = {5,
                              3,
                              3,
                              {{0, 7.25F, 2.5F, 0.05F, 0.1F},
                               {0, 0, 11, -0.02F, 0.1F},
                               {0, WIDTH - FAB_PATCH, HEIGHT - FAB_PATCH, 0, 0.1F}}};
    FabShares shares;

    for (int i = 0; i < 2 * FAB_PATCH; i++)
        shares.blocks[i / 2] = shares.fine[i] = (float)(i + 1) / (2 * FAB_PATCH);
    memset(blended->planes->values, 0, sizeof(float) * fab_sheet_floats(blended));
    fab_cpu_force(_i);
    for (int top = 0; top < FAB_PATCH; top += 6)
        FAB_CPU_PICK(fab_blend_kernel)
            ->add(memory, &patch, 1, &shares, &shares, (int[]){top, MIN(top + 6, FAB_PATCH)},
                  blended);
    for (int plane = 0; plane <= FAB_PLANES; plane++) {
        const int scale = plane == FAB_PLANES ? 2 : 1, side = scale * FAB_PATCH;
        const float *share = scale > 1 ? shares.fine : shares.blocks;
        for (int at = 0; at < side * side; at++) {
            const int x = at % side, y = at / side;
            double mean = 0;
            for (const FabMatch *match = patch.matches; match < patch.matches + 3; match++)
                mean += (read_between(map_of(known, plane), scale * match->x + x,
                                      scale * match->y + y) +
                         (plane == FAB_PLANE_SHADE || scale > 1 ? match->shade : 0)) /
                        3;
            assert_near(
                fab_map_row(map_of(blended, plane), scale * patch.y + y)[scale * patch.x + x],
                share[x] * share[y] * mean, 5 * FAB_SHEET_STEP);
        }
    }
    fab_memory_free(memory);
    fab_sheet_unref(known);
    fab_sheet_unref(blended);
}
END_TEST

/* The mean error in shade and tints, where no block counts for more than 0.2. */
static double plain_cost(const FabSheet *seen, const FabSheet *known, const FabMatches *patch)
{
    const FabMatch *match = patch->matches;
    double sum = 0;

    for (int plane = 0; plane < FAB_PLANES; plane++)
        for (int at = 0; at < FAB_PATCH_AREA && plane != FAB_PLANE_TEXTURE; at++) {
            const int x = at % FAB_PATCH, y = at / FAB_PATCH;
            const double error = fab_map_row(&seen->planes[plane], patch->y + y)[patch->x + x] -
                                 read_between(&known->planes[plane], match->x + x, match->y + y) -
                                 (plane == FAB_PLANE_SHADE ? match->shade : 0);
            sum += fmin(fab_plane_weight(plane) * fabs(error), 0.2);
        }
    return sum / FAB_PATCH_AREA;
}

START_TEST(a_search_finds_the_place_between_blocks_in_spite_of_a_spot)
{
    const double across = 3.4, down = 1.7;
    FabSheet *known = sheet_of_waves(0, 0), *seen = sheet_of_waves(across, down);
    FabMemory *memory = fab_memory_new((const FabSheet *[]){known}, 1, FAB_PLANES, 1024, NULL);
    const FabSearch search = {memory, seen, .own = -1, .clean = TRUE};

    fab_cpu_force(_i);
    for (int i = 0; i < 9; i++)
        fab_map_row(seen->planes, 17 + i / 3)[19 + i % 3] -= 0.4F;
    for (int corner = 8; corner < 18; corner++) {
        FabMatches patch = {corner, corner};
        float key[FAB_KEY_SIZE];
        int leaves[FAB_LEAVES_SEARCHED];
        fab_keys_make(&memory->basis, &search.seen, &(FabCorner){0, corner, corner}, 1, 0, &key);
        FAB_CPU_PICK(fab_match_kernel)->choose_leaves(memory, key, leaves);
        FAB_CPU_PICK(fab_match_kernel)->search(&search, key, leaves, &patch);
        ck_assert_int_gt(patch.count, 0);
        /* The differences forgive a pattern for being this far out of place. */
        assert_near(patch.matches->x, corner + across, 0.4);
        assert_near(patch.matches->y, corner + down, 0.4);

        /* A cost is from before the last step, and from the true place there is only one. */
        FabMatches truth = {
            corner, corner, 1, {{0, (float)(corner + across), (float)(corner + down)}}};
        FabMatches tried = {corner, corner};
        FAB_CPU_PICK(fab_match_kernel)->try_also(&search, truth.matches, 1, &tried);
        assert_near(tried.matches->cost, plain_cost(seen, known, &truth), 3 * FAB_SHEET_STEP);
    }
    fab_memory_free(memory);
    fab_sheet_unref(known);
    fab_sheet_unref(seen);
}
END_TEST

void add_tests(TCase *tests)
{
    add_test_at_each_level(tests, a_blend_is_the_weighted_mean_of_its_matches);
    add_test_at_each_level(tests, a_search_finds_the_place_between_blocks_in_spite_of_a_spot);
}
