/* The kernels that work on rows of pixels or blocks, each against a plain reference. */
#include "compare.h"

#include "engine/base/image-rows.h"
#include "engine/base/numbers.h"
#include "engine/detect/features/flat-field.h"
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

/* Y, Cb or Cr by the standards' own equations, through RGB. */
static double standard_at(const FabImage *image, int out, int x, int y)
{
    const double scale = image->depth == FAB_DEPTH_8 ? 1 : 256;
    const double red_share = image->bt709 ? 0.2126 : 0.299,
                 blue_share = image->bt709 ? 0.0722 : 0.114;
    double in[3], rgb[3];

    for (int k = 0; k < 3; k++) {
        const int c = image->colour == FAB_COLOUR_GREY ? 0 : k;
        rgb[k] = in[k] =
            sample_at(image, c, x >> image->channels[c].shift_x, y >> image->channels[c].shift_y);
    }
    if (image->colour == FAB_COLOUR_YUV) {
        const double luma = image->full_range ? in[0] : (in[0] - 16 * scale) * 255 / 219;
        const double gain = image->full_range ? 2 : 2 * 255.0 / 224;
        rgb[0] = luma + gain * (1 - red_share) * (in[2] - 128 * scale);
        rgb[2] = luma + gain * (1 - blue_share) * (in[1] - 128 * scale);
        rgb[1] = (luma - red_share * rgb[0] - blue_share * rgb[2]) / (1 - red_share - blue_share);
    }
    const double luma = 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2];
    return 256 / scale *
           (out == 0   ? luma
            : out == 1 ? (rgb[2] - luma) / 1.772
                       : (rgb[0] - luma) / 1.402);
}

/* A block that the box cuts short repeats its last column. */
static double chroma_at(const FabImage *image, int out, FabBox box, int column, int row)
{
    double sum = 0;
    int count = 0;

    for (int y = row * FAB_BLOCK; y < MIN((row + 1) * FAB_BLOCK, box.height); y++)
        for (int x = column * FAB_BLOCK; x < (column + 1) * FAB_BLOCK; x++, count++)
            sum += standard_at(image, out, box.x + MIN(x, box.width - 1), box.y + y);
    return sum / count;
}

START_TEST(any_layout_is_captured_as_bt601)
{
    g_autoptr(FabPool) pool = fab_pool_new();

    fab_cpu_force(_i);
    for (int number = 0; number < 2 * TRIALS; number++) {
        g_auto(Trial) trial = trial_new(number);
        trial.image.full_range = number % 2;
        trial.image.bt709 = number / 2 % 2;
        trial.box.x += number % 5 == 0;
        trial.box.width -= number % 5 == 0;
        const FabBox box = trial.box;
        g_autoptr(FabCapture) capture = fab_capture_new(&trial.image, box, pool, NULL);

        ck_assert_int_eq(capture->colour, trial.image.colour != FAB_COLOUR_GREY);
        for (int y = box.y; y < box.y + box.height; y++)
            for (int x = box.x; x < box.x + box.width; x++)
                assert_near(*fab_capture_at(capture, x, y),
                            CLAMP(standard_at(&trial.image, 0, x, y), 0, G_MAXUINT16), 256);
        for (gsize i = 0; capture->colour && i < 2 * fab_map_area(capture->chroma); i++) {
            const FabMap *map = &capture->chroma[i % 2];
            const int at = (int)i / 2;
            assert_near(
                map->values[at],
                chroma_at(&trial.image, 1 + (int)i % 2, box, at % map->width, at / map->width),
                256);
        }
    }
}
END_TEST

static double light_at(const FabExpectation *expectation, int x, int y)
{
    const FabCells *cells = &expectation->view.cloth->cells;
    const double across = (x + 0.5) / FAB_CELL - 0.5, down = (y + 0.5) / FAB_CELL - 0.5;
    double reciprocal = 0;

    for (int i = 0; i < 4; i++) {
        const int column = (int)floor(across) + i % 2, row = (int)floor(down) + i / 2;
        reciprocal += (1 - fabs(across - column)) * (1 - fabs(down - row)) /
                      expectation->light[CLAMP(row, 0, cells->rows - 1) * cells->columns +
                                         CLAMP(column, 0, cells->columns - 1)];
    }
    return 1 / reciprocal;
}

START_TEST(plain_cloth_is_flattened)
{
    g_autoptr(FabPool) pool = fab_pool_new();

    fab_cpu_force(_i);
    for (int number = 0; number < TRIALS; number++) {
        g_auto(Trial) trial = trial_new(number);
        g_auto(FabScratch) survey = {0};
        g_auto(FabScratch) pixels = {0};
        g_auto(FabExpectation) expectation = {0};
        g_autoptr(FabCapture) capture = fab_capture_new(&trial.image, trial.box, pool, NULL);
        const FabBox box = trial.box;
        FabWeb cloth = {0};

        ck_assert(fab_web_within(capture, (const float *[FAB_SIDES]){NULL}, &cloth, &survey, NULL));
        fab_expectation_begin(&expectation, capture, &cloth, NULL);
        fab_expect_plain(&expectation, NULL, NULL);
        fab_map_row(&cloth.inset, 2)[3] = 0;
        const FabRaster flat = fab_flat_field(&expectation, &pixels, NULL);
        const double contrast = cloth.typical.spread / cloth.typical.level + 0.04;
        for (int y = 0; y < flat.height; y++)
            for (int x = 0; x < flat.width; x++) {
                const gboolean off =
                    x >= box.width || y >= box.height || (x / 4 == 3 && y / 4 == 2);
                const double luma = off ? 0 : *fab_capture_at(capture, box.x + x, box.y + y);
                const double value = (luma / light_at(&expectation, x, y) - 1) / contrast;
                assert_near(fab_image_value(*fab_raster_at(&flat, x, y)),
                            off ? 0 : CLAMP(value, -5, 5), off ? 0 : FAB_IMAGE_STEP / 2 + 1e-4);
            }
    }
}
END_TEST

START_TEST(quick_logarithms_and_exponentials_are_close)
{
    for (int i = -600; i <= 600; i++) {
        assert_near(fab_log(expf((float)i / 50)), i / 50.0, 2e-5);
        assert_near(fab_exp((float)i / 50) / exp(i / 50.0), 1, 2e-5);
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

/* On cloth that repeats exactly, what differs from its copies is exactly what was added. */
START_TEST(copies_recover_what_was_added_to_a_pattern)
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
    add_test_at_each_level(tests, any_layout_is_captured_as_bt601);
    add_test_at_each_level(tests, plain_cloth_is_flattened);
    tcase_add_test(tests, quick_logarithms_and_exponentials_are_close);
    add_test_at_each_level(tests, maps_are_fused_and_smoothed);
    add_test_at_each_level(tests, copies_recover_what_was_added_to_a_pattern);
}
