/* Quantiles, symmetric matrices and the spread of features. */
#include "compare.h"

#include "engine/base/numbers.h"
#include "engine/base/symmetric.h"
#include "engine/lowrank/spread.h"

static int by_rising_value(const void *a, const void *b)
{
    const float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

START_TEST(quantile_is_a_place_in_the_sorted_values)
{
    for (int count = 1; count < 300; count++) {
        FabRandom random = fab_random_stream(5, count);
        g_autofree float *values = random_floats(&random, count);
        const float share = count % 10 < 2 ? count % 10 : fab_uniform(&random, 0, 1);

        for (int i = 0; i < count && count % 3 == 0; i++)
            values[i] = roundf(values[i]); /* many ties */
        const float found = fab_quantile(values, count, share);
        qsort(values, count, sizeof *values, by_rising_value);
        assert_near(found, values[MIN((int)(share * count), count - 1)], 0);
    }
}
END_TEST

/* Cloth is periodic, and so would be what an even sample saw of it. */
START_TEST(sampled_quantile_follows_no_grid)
{
    float values[8 * 1024];
    for (gsize i = 0; i < G_N_ELEMENTS(values); i++)
        values[i] = i % 8;
    assert_near(fab_quantile(values, G_N_ELEMENTS(values), 0.8F), 6, 0);
}
END_TEST

START_TEST(eigenvectors_compose_their_matrix)
{
    const int size = 1 + _i * _i * 3;
    FabRandom random = fab_random_stream(6, size);
    g_autofree double *matrix = g_new(double, size * (2 * size + 1));
    double *again = matrix + size * size, *values = again + size * size;

    for (int i = 0; i < size; i++)
        for (int j = 0; j <= i; j++)
            matrix[i * size + j] = matrix[j * size + i] = fab_normal(&random);
    g_autofree double *vectors = g_memdup2(matrix, sizeof(double) * size * size);
    ck_assert(fab_symmetric_eigen(size, vectors, values));
    fab_symmetric_compose(size, vectors, values, again);
    for (int k = 0; k < size * size; k++)
        assert_near(again[k], matrix[k], 1e-12);
    for (int k = 1; k < size; k++)
        ck_assert(values[k] >= values[k - 1]);

    for (int k = 0; k < size; k++)
        values[k] = 1;
    fab_symmetric_compose(size, vectors, values, again);
    for (int k = 0; k < size * size; k++)
        assert_near(again[k], k / size == k % size, 1e-12);
}
END_TEST

START_TEST(whitened_blocks_have_no_mean_and_unit_covariance)
{
    const int size = 16, count = 300;
    FabRandom random = fab_random_stream(7, 0);
    g_autofree float *blocks = random_floats(&random, count * size);
    g_autofree float *white = g_new(float, (size + 1) * count);
    g_auto(FabScratch) scratch = {0};
    float *weights = white + size * count, total = 0;
    FabSpread spread;

    for (int i = 0; i < count; i++) {
        total += weights[i] = i % 10 ? fab_uniform(&random, 0, 2) : 0;
        for (int k = 1; k < size; k++)
            blocks[i * size + k] += 0.5F * blocks[i * size + k - 1] + (i % 10 ? k : 1000);
    }
    fab_cpu_force(_i);
    fab_spread_fit(&spread, size, blocks, weights, count, &scratch);
    const FabProjection whitening = fab_spread_whitening(&spread);
    fab_project(&whitening, blocks, count, white);
    for (int k = 0; k < size * size; k++) {
        double mean = 0, covariance = 0;
        for (int i = 0; i < count; i++) {
            const double weighed = weights[i] / total * white[i * size + k / size];
            mean += weighed;
            covariance += weighed * white[i * size + k % size];
        }
        assert_near(mean, 0, 1e-4);
        assert_near(covariance, k / size == k % size, 5 * FAB_RIDGE);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, quantile_is_a_place_in_the_sorted_values);
    tcase_add_test(tests, sampled_quantile_follows_no_grid);
    tcase_add_loop_test(tests, eigenvectors_compose_their_matrix, 0, 5);
    add_test_at_each_level(tests, whitened_blocks_have_no_mean_and_unit_covariance);
}
