/* The matrix product against its definition. */
#include "compare.h"

#include "engine/base/product.h"

static double sum_at(const FabProduct *p, const float *add, int row, int column)
{
    double sum = (p->bias ? p->bias[column] : 0) + (add ? add[row * p->columns + column] : 0);
    for (int run = 0; run < p->runs; run++)
        for (int k = 0; k < p->depth; k++)
            sum += (double)p->a[run * p->a_run + row * p->a_row + k * p->a_step] *
                   p->b[run * p->b_run + k * p->columns + column];
    return sum;
}

/* Half are shaped like convolutions, which have tiles of their own. */
static FabProduct random_shape(FabRandom *random, gboolean rectify, gboolean convolution)
{
    const int steps[] = {1, 2, 16, 32, 48};
    FabProduct p = {.rows = random_between(random, 1, 118), .rectify = rectify};

    p.columns = FAB_PRODUCT_COLUMNS * random_between(random, 1, 4);
    p.runs = random_between(random, 1, 4);
    p.a_run = random_between(random, 0, 50);
    p.a_row = convolution ? steps[fab_random_below(random, 5)] : random_between(random, 1, 24);
    p.a_step = convolution ? 1 : random_between(random, 1, 5);
    p.depth = convolution ? (int)p.a_row * (1 + 2 * fab_random_below(random, 2))
                          : random_between(random, 1, 20);
    p.b_run = (gssize)(p.depth + 2 * fab_random_below(random, 2)) * p.columns;
    return p;
}

START_TEST(product_matches_its_definition)
{
    fab_cpu_force(_i);
    for (int trial = 0; trial < 640; trial++) {
        FabRandom random = fab_random_stream(1, trial);
        FabProduct p = random_shape(&random, trial % 2, trial / 2 % 2);
        const gsize a_count =
            (p.runs - 1) * p.a_run + (p.rows - 1) * p.a_row + (p.depth - 1) * p.a_step + 1;
        const gsize b_count = (p.runs - 1) * p.b_run + p.depth * p.columns;
        g_autofree float *a = random_floats(&random, a_count);
        g_autofree float *b = random_floats(&random, b_count);
        g_autofree float *bias = random_floats(&random, p.columns);
        g_autofree float *before = random_floats(&random, p.rows * p.columns);
        g_autofree float *c = g_memdup2(before, sizeof(float) * p.rows * p.columns);
        g_autofree float *addend = g_memdup2(before, sizeof(float) * p.rows * p.columns);
        const float *add = fab_chance(&random, 0.6F) ? addend : NULL;

        p.a = a;
        p.b = b;
        p.c = c;
        p.bias = fab_chance(&random, 0.5F) ? bias : NULL;
        p.add = add && fab_chance(&random, 0.5F) ? c : add;
        fab_multiply(&p);
        for (int i = 0; i < p.rows * p.columns; i++) {
            const double sum = sum_at(&p, add, i / p.columns, i % p.columns);
            assert_near(c[i], p.rectify ? fmax(sum, 0) : sum, 3e-4);
        }
    }
}
END_TEST

START_TEST(shorthands_multiply_plain_and_transposed_matrices)
{
    const float a[] = {1, 2, 3, 4, 5, 6};
    float b[3][FAB_PRODUCT_COLUMNS] = {{1}, {10}, {100}}, c[2][FAB_PRODUCT_COLUMNS];

    fab_multiply_plain(2, 3, FAB_PRODUCT_COLUMNS, a, (float *)b, NULL, (float *)c);
    ck_assert(c[0][0] == 321 && c[1][0] == 654);
    fab_multiply_transposed(2, 3, FAB_PRODUCT_COLUMNS, a, (float *)b, (float *)c, (float *)c);
    ck_assert(c[0][0] == 321 + 531 && c[1][0] == 654 + 642);
}
END_TEST

START_TEST(the_environment_picks_the_level)
{
    const char *const names[] = {"baseline", "avx2", "avx512", "vnni"};
    g_setenv("FABRICINSPECT_CPU", names[_i], TRUE);
    ck_assert_int_eq(fab_cpu_level(), _i);
}
END_TEST

void add_tests(TCase *tests)
{
    add_test_at_each_level(tests, product_matches_its_definition);
    tcase_add_test(tests, shorthands_multiply_plain_and_transposed_matrices);
    add_test_at_each_level(tests, the_environment_picks_the_level);
}
