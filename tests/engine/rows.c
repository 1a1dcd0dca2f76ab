/* The kernels that work on rows of pixels or blocks, each against a plain reference. */
#include "compare.h"

#include "engine/base/image-rows.h"
#include "engine/base/numbers.h"
#include "engine/detect/colour.h"
#include "engine/detect/segment/copies.h"

#define TRIALS 30

/* Noise in a random layout. `memory` gets the channels' bytes. */
static FabImage random_image(FabRandom *random, int width, int height, GPtrArray *memory)
{
    FabImage image = {width, height, fab_random_below(random, 3), fab_random_below(random, 3)};
    const int bytes = image.depth == FAB_DEPTH_8 ? 1 : 2;
    const int shift_x = fab_random_below(random, 3), shift_y = fab_random_below(random, 2);

    for (int c = 0; c < (image.colour == FAB_COLOUR_GREY ? 1 : 3); c++) {
        FabChannel *channel = &image.channels[c];
        if (c > 0 && image.colour == FAB_COLOUR_YUV)
            *channel = (FabChannel){.shift_x = shift_x, .shift_y = shift_y};
        const int columns = fab_divide_up(width, 1 << channel->shift_x);
        const int rows = fab_divide_up(height, 1 << channel->shift_y);
        channel->pixel_stride = bytes * random_between(random, 1, 5);
        channel->row_stride = columns * channel->pixel_stride + fab_random_below(random, 8);

        const gsize size =
            (rows - 1) * channel->row_stride + (columns - 1) * channel->pixel_stride + bytes;
        guint8 *data = g_malloc(size);
        for (gsize i = 0; i < size; i++)
            data[i] = fab_random_bits(random);
        channel->data = data;
        g_ptr_array_add(memory, data);
    }
    return image;
}

static double white_of(const FabImage *image)
{
    return image->depth == FAB_DEPTH_8 ? G_MAXUINT8 : G_MAXUINT16;
}

static double sample_at(const FabImage *image, int channel, int x, int y)
{
    const FabChannel *from = &image->channels[channel];
    const guint8 *at = from->data + y * from->row_stride + x * from->pixel_stride;

    if (image->depth == FAB_DEPTH_8)
        return at[0];
    return image->depth == FAB_DEPTH_16_LE ? at[0] + 256 * at[1] : 256 * at[0] + at[1];
}

static double luma_at(const FabImage *image, int x, int y)
{
    if (image->colour != FAB_COLOUR_RGB)
        return sample_at(image, 0, x, y);
    return (77 * sample_at(image, 0, x, y) + 150 * sample_at(image, 1, x, y) +
            29 * sample_at(image, 2, x, y)) /
           256;
}

/* A frame of noise, and a box that reaches its far corner. Some are wider than a kernel's span. */
typedef struct {
    FabRandom random;
    GPtrArray *memory;
    FabImage image;
    FabBox box;
} Trial;

static Trial trial_new(int number)
{
    Trial trial = {fab_random_stream(2, number), g_ptr_array_new_with_free_func(g_free)};
    FabBox *box = &trial.box;

    box->x = 4 * fab_random_below(&trial.random, 4);
    box->y = 2 * fab_random_below(&trial.random, 4);
    box->width = FAB_MIN_SIDE + fab_random_below(&trial.random, 70) + (number % 6 ? 0 : 990);
    box->height = FAB_MIN_SIDE + fab_random_below(&trial.random, 16);
    trial.image =
        random_image(&trial.random, box->x + box->width, box->y + box->height, trial.memory);
    return trial;
}

static void trial_clear(Trial *trial)
{
    g_ptr_array_unref(trial->memory);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

START_TEST(luma_is_read_from_any_layout)
{
    fab_cpu_force(_i);
    for (int number = 0; number < 4 * TRIALS; number++) {
        g_auto(Trial) trial = trial_new(number);
        const int y = trial.image.height - 1, count = random_between(&trial.random, 1, 32);
        const int x = trial.image.width - count;
        g_autofree float *luma = random_floats(&trial.random, count);

        fab_image_read_luma(&trial.image, x, y, count, luma);
        for (int i = 0; i < count; i++)
            assert_near(luma[i], luma_at(&trial.image, x + i, y), 0);
    }
}
END_TEST

static FabCell cell_at(const FabImage *image, int left, int top)
{
    const int area = FAB_CELL * FAB_CELL;
    double sum = 0, squares = 0, steps = 0;

    for (int y = top; y < top + FAB_CELL; y++)
        for (int x = left; x < left + FAB_CELL; x++) {
            const double value = luma_at(image, x, y);
            const int beside = x + 1 < image->width ? x + 1 : x - 1;
            sum += value;
            squares += value * value;
            if (y > top)
                steps += pow(value - luma_at(image, x, y - 1), 2) +
                         pow(value - luma_at(image, beside, y), 2);
        }
    return (FabCell){sum / area, sqrt(squares / area - pow(sum / area, 2)),
                     sqrt(steps / (4 * FAB_CELL * (FAB_CELL - 1)))};
}

START_TEST(cells_are_surveyed)
{
    fab_cpu_force(_i);
    for (int number = 0; number < TRIALS; number++) {
        g_auto(Trial) trial = trial_new(number);
        g_auto(FabScratch) scratch = {0};
        const FabBox box = trial.box;
        const FabCells cells = fab_cells_survey(&trial.image, box, &scratch, NULL);

        for (int i = 0; i < cells.columns * cells.rows; i++) {
            const int column = i % cells.columns, row = i / cells.columns;
            const FabCell *cell = fab_cell(&cells, column, row);
            const FabCell expected =
                cell_at(&trial.image, box.x + MIN(column * FAB_CELL, box.width - FAB_CELL),
                        box.y + MIN(row * FAB_CELL, box.height - FAB_CELL));
            assert_near(cell->level, expected.level, 1e-5 * expected.level);
            assert_near(cell->spread, expected.spread, 1e-4 * expected.spread);
            /* At the end of a span, the kernel takes the neighbour from the other side. */
            assert_near(cell->grain, expected.grain,
                        ((column + 1) % 32 ? 1e-4 : 0.05) * expected.grain);
        }
    }
}
END_TEST

START_TEST(rows_are_flattened)
{
    fab_cpu_force(_i);
    for (int number = 0; number < TRIALS; number++) {
        g_auto(Trial) trial = trial_new(number);
        g_auto(FabScratch) scratch = {0};
        const FabBox box = trial.box;
        const FabCells cells = fab_cells_survey(&trial.image, box, &scratch, NULL);
        const int y = fab_random_below(&trial.random, box.height), bare = number % cells.columns;
        g_autofree float *gains = g_new(float, cells.columns + 2);
        g_autofree float *out = random_floats(&trial.random, cells.columns * FAB_CELL);

        for (int i = 0; i < cells.columns + 2; i++)
            gains[i] = fab_uniform(&trial.random, 2, 4) / white_of(&trial.image);
        fab_cell(&cells, bare, y / FAB_CELL)->cloth = FALSE;
        FAB_CPU_PICK(fab_cell_rows)->flatten(&trial.image, &cells, y, gains + 1, 2, out);
        for (int x = 0; x < cells.columns * FAB_CELL; x++) {
            const float place = (x + 0.5F) / FAB_CELL + 0.5F;
            const float gain = fab_mix(gains[(int)place], gains[(int)place + 1], fmodf(place, 1));
            const gboolean cloth = x < box.width && x / FAB_CELL != bare;
            assert_near(out[x], cloth ? gain * luma_at(&trial.image, box.x + x, box.y + y) - 2 : 0,
                        1e-5);
        }
    }
}
END_TEST

/* A block that the box cuts short repeats its last whole sample. */
static double block_mean(const FabImage *image, int channel, FabBox box, int column, int row)
{
    const int shift_x = image->channels[channel].shift_x;
    const int shift_y = image->channels[channel].shift_y;
    const int side = FAB_TINT_BLOCK >> shift_x, top = row * FAB_TINT_BLOCK;
    double sum = 0;
    int count = 0;

    for (int y = top; y < MIN(top + FAB_TINT_BLOCK, box.height); y += 1 << shift_y)
        for (int x = column * side; x < (column + 1) * side; x++, count++)
            sum +=
                sample_at(image, channel, (box.x >> shift_x) + MIN(x, (box.width >> shift_x) - 1),
                          (box.y + y) >> shift_y);
    return sum / count;
}

START_TEST(colours_are_averaged_over_blocks)
{
    fab_cpu_force(_i);
    for (int number = 0; number < 2 * TRIALS; number++) {
        g_auto(Trial) trial = trial_new(number);
        const int columns = fab_divide_up(trial.box.width, FAB_TINT_BLOCK);
        const int channel = number % (int)trial.memory->len;
        g_autofree float *means = g_new(float, columns);

        for (int row = 0; row * FAB_TINT_BLOCK < trial.box.height; row++) {
            FAB_CPU_PICK(fab_colour_rows)->average(&trial.image, channel, trial.box, row, means);
            for (int x = 0; x < columns; x++)
                assert_near(means[x], block_mean(&trial.image, channel, trial.box, x, row),
                            1e-6 * white_of(&trial.image));
        }
    }
}
END_TEST

static double map_at(const FabMap *map, int x, int y)
{
    return fab_map_row(map, CLAMP(y, 0, map->height - 1))[CLAMP(x, 0, map->width - 1)];
}

static double filtered_at(const FabMap *map, int x, int y, const double *across, const double *down)
{
    double sum = 0;
    for (int i = 0; i < 9; i++)
        sum += across[i % 3] * down[i / 3] * map_at(map, x + i % 3 - 1, y + i / 3 - 1);
    return sum;
}

START_TEST(maps_are_fused_and_smoothed)
{
    const double binomial[] = {0.25, 0.5, 0.25}, halves[2][3] = {{0.25, 0.75, 0}, {0, 0.75, 0.25}};

    fab_cpu_force(_i);
    for (int width = 1; width < 40; width++) {
        FabRandom random = fab_random_stream(3, width);
        const int height = 1 + width % 3;
        g_autofree float *few = random_floats(&random, width * height);
        g_autofree float *many = random_floats(&random, 4 * width * height);
        g_autofree float *out = g_new(float, 2 * width);
        const FabMap coarse = {width, height, few}, fine = {2 * width, 2 * height, many};

        float peak = 0;
        for (int i = 0; i < fine.width * fine.height; i++)
            peak = fmaxf(peak, many[i]);
        assert_near(fab_map_peak(&fine), peak, 0);
        for (int y = 0; y < fine.height; y++) {
            FAB_CPU_PICK(fab_map_rows)->fuse(&fine, &coarse, y, out);
            for (int x = 0; x < fine.width; x++) {
                double enlarged = filtered_at(&coarse, x / 2, y / 2, halves[x % 2], halves[y % 2]);
                assert_near(out[x], (map_at(&fine, x, y) + enlarged) / 2, 1e-5);
            }
            FAB_CPU_PICK(fab_map_rows)->smooth(&coarse, y / 2, out);
            for (int x = 0; x < width; x++)
                assert_near(out[x], filtered_at(&coarse, x, y / 2, binomial, binomial), 1e-5);
        }
    }
}
END_TEST

/* On cloth that repeats exactly, what differs from its likeness is exactly what was added. */
START_TEST(likeness_recovers_what_was_added_to_a_pattern)
{
    fab_cpu_force(_i);
    for (int number = 0; number < TRIALS / 3; number++) {
        FabRandom random = fab_random_stream(19, number);
        const int width = random_between(&random, 70, 130), area = width * 90;
        const int repeat = random_between(&random, 5, 11), side = random_between(&random, 14, 24);
        const FabBox tile = {number % 3 * (width - side) / 2, number % 4 * (90 - side) / 3, side,
                             side};
        g_autofree float *motif = random_floats(&random, repeat * repeat);
        g_autofree float *luma = g_new0(float, area + FAB_COPIES_SLACK);
        g_autofree float *added = g_new0(float, area);
        g_autofree float *differences = g_new0(float, area);
        g_autofree guint8 *suspect = g_new0(guint8, area);

        for (int i = 0; i < 25; i++) {
            const int at = (tile.y + 4 + i / 5) * width + tile.x + side - 5 + i % 5;
            added[at] = fab_normal(&random);
            suspect[at] = TRUE;
        }
        for (int at = 0; at < area; at++)
            luma[at] = motif[at / width % repeat * repeat + at % width % repeat] + added[at];
        ck_assert(FAB_CPU_PICK(fab_copies_kernel)
                      ->compare(&(FabWindow){width, 90, luma, suspect}, tile, differences));
        for (int at = 0; at < area; at++)
            assert_near(differences[at], added[at], 1e-5);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    add_test_at_each_level(tests, luma_is_read_from_any_layout);
    add_test_at_each_level(tests, cells_are_surveyed);
    add_test_at_each_level(tests, rows_are_flattened);
    add_test_at_each_level(tests, colours_are_averaged_over_blocks);
    add_test_at_each_level(tests, maps_are_fused_and_smoothed);
    add_test_at_each_level(tests, likeness_recovers_what_was_added_to_a_pattern);
}
