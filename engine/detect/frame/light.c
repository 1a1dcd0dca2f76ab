#include "light.h"

#include "engine/base/numbers.h"

#include <lapacke.h>
#include <math.h>

#define TERMS 6
#define MOST_SAMPLED 400
#define BOWL_ROUNDS 4
#define LEAST_BOWL_CELLS 40.0F /* a small frame sees only a little of the lens's curve */
#define RIPPLE_RADIUS 4        /* cells */
#define RIPPLE_ROUNDS 2

/* How far a cell is believed, given its squared misfit and the median one. */
static inline float trust(float misfit, float usual)
{
    return 1 / (1 + fab_square(misfit / (12 * usual + 3e-5F)));
}

static void bowl_terms(const FabCells *cells, int column, int row, float terms[TERMS])
{
    float x = (2 * column + 1 - cells->columns) / MAX(cells->columns, LEAST_BOWL_CELLS);
    float y = (2 * row + 1 - cells->rows) / MAX(cells->rows, LEAST_BOWL_CELLS);
    const float values[TERMS] = {1, x, y, x * x, x * y, y * y};
    for (int k = 0; k < TERMS; k++)
        terms[k] = values[k];
}

static float bowl_at(const double bowl[TERMS], const float terms[TERMS])
{
    float sum = 0;
    for (int k = 0; k < TERMS; k++)
        sum += (float)bowl[k] * terms[k];
    return sum;
}

/* Vignetting and tilt: a quadratic in shares of `level`, fitted with outliers weighted down. */
static void fit_bowl(const FabCells *cells, float level, double bowl[TERMS])
{
    float terms[MOST_SAMPLED][TERMS] = {0}, shades[MOST_SAMPLED] = {0}, misfits[MOST_SAMPLED] = {0};
    int total = cells->columns * cells->rows, taken = MIN(total, MOST_SAMPLED), count = 0;

    for (int i = 0; i < taken; i++) {
        int at = fab_sample_index(i, taken, total);
        const FabCell *cell = fab_cell(cells, at % cells->columns, at / cells->columns);
        bowl_terms(cells, at % cells->columns, at / cells->columns, terms[count]);
        shades[count] = cell->level / level - 1;
        count += cell->cloth;
    }
    for (int round = 0; round < BOWL_ROUNDS && count > 0; round++) {
        double normal[TERMS][TERMS] = {0}, fitted[TERMS] = {0};
        for (int i = 0; i < count; i++)
            misfits[i] = fab_square(shades[i] - bowl_at(bowl, terms[i]));
        float usual = fab_quantile(misfits, count, 0.4F);
        for (int i = 0; i < count; i++) {
            const float believed = trust(misfits[i], usual);
            _Pragma("GCC unroll 6") for (int j = 0; j < TERMS; j++)
            {
                float weighted = believed * terms[i][j];
                fitted[j] += weighted * shades[i];
                for (int k = j; k < TERMS; k++)
                    normal[j][k] += weighted * terms[i][k];
            }
        }
        for (int j = 0; j < TERMS; j++)
            normal[j][j] += 5e-4 * count;
        if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', TERMS, 1, *normal, TERMS, fitted, TERMS) == 0)
            memcpy(bowl, fitted, sizeof fitted);
    }
}

/* Sums over a window whose places are `step` apart. `in` has zeros beyond both ends. */
static inline void sum_window(const float *in, int count, gssize step, float *restrict out)
{
#pragma omp simd
    for (int i = 0; i < count; i++) {
        float sum = 0;
        for (int shift = -RIPPLE_RADIUS; shift <= RIPPLE_RADIUS; shift++)
            sum += in[i + shift * step];
        out[i] = sum;
    }
}

/* `spare` has room for RIPPLE_RADIUS more rows at each end. */
static void blur(float *map, int columns, int rows, float *spare)
{
    const int margin = RIPPLE_RADIUS * columns;
    float line[FAB_MAX_SIDE / FAB_CELL + 2 * RIPPLE_RADIUS] = {0};

    memset(spare, 0, sizeof(float) * (columns * rows + 2 * margin));
    for (int pass = 0; pass < 2; pass++) {
        for (int row = 0; row < rows; row++) {
            memcpy(line + RIPPLE_RADIUS, map + row * columns, sizeof(float) * columns);
            sum_window(line + RIPPLE_RADIUS, columns, 1, spare + margin + row * columns);
        }
        sum_window(spare + margin, columns * rows, columns, map);
    }
}

static void light_row(FabCells cells, int row, float level, const double bowl[TERMS],
                      float *restrict light, float *restrict shade, float *restrict cloth)
{
    const FabCell *cell = fab_cell(&cells, 0, row);

    for (int column = 0; column < cells.columns; column++) {
        float terms[TERMS];
        bowl_terms(&cells, column, row, terms);
        light[column] = level * MAX(1 + bowl_at(bowl, terms), 0.1F);
        shade[column] = cell[column].level / light[column] - 1;
        cloth[column] = (float)cell[column].cloth;
    }
}

const float *fab_light_estimate(const FabCells *cells, float level, FabScratch *scratch)
{
    const int columns = cells->columns, count = columns * cells->rows;
    float *light = fab_scratch_floats(scratch, 6 * (gsize)count + 2 * RIPPLE_RADIUS * columns);
    float *shade = light + count;
    float *cloth = shade + count, *ripple = cloth + count, *weight = ripple + count;
    float *spare = weight + count;
    double bowl[TERMS] = {0};

    fit_bowl(cells, level, bowl);
    for (int row = 0; row < cells->rows; row++)
        light_row(*cells, row, level, bowl, light + row * columns, shade + row * columns,
                  cloth + row * columns);
    memset(ripple, 0, sizeof(float) * count);

    /* Uneven lamps and folds: what is left, averaged widely over the cells that are believed. */
    const float least_weight = 0.01F * powf(2 * RIPPLE_RADIUS + 1, 4);
    for (int round = 0; round < RIPPLE_ROUNDS; round++) {
        int on_cloth = 0;
        for (int i = 0; i < count; i++) {
            weight[i] = spare[on_cloth] = fab_square(shade[i] - ripple[i]);
            on_cloth += cloth[i] > 0;
        }
        float usual = fab_quantile(spare, MAX(on_cloth, 1), 0.5F);
#pragma omp simd
        for (int i = 0; i < count; i++) {
            weight[i] = cloth[i] * trust(weight[i], usual);
            ripple[i] = weight[i] * shade[i];
        }
        blur(weight, columns, cells->rows, spare);
        blur(ripple, columns, cells->rows, spare);
        for (int i = 0; i < count; i++)
            ripple[i] /= weight[i] + least_weight;
    }
    for (int i = 0; i < count; i++)
        light[i] *= MAX(1 + ripple[i], 0.1F);
    return light;
}
