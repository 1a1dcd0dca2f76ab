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

static double result_at(const FabProduct *p, const float *add, float before, int row, int column)
{
    if (p->finish == FAB_FINISH_STORE)
        return sum_at(p, add, row, column);
    if (p->finish == FAB_FINISH_RELU)
        return fmax(0, sum_at(p, add, row, column));
    return fmax(p->finish == FAB_FINISH_POOL_FIRST ? 0 : before,
                fmax(sum_at(p, add, 2 * row, column), sum_at(p, add, 2 * row + 1, column)));
}

/* Half are shaped like convolutions, which have tiles of their own, and may be rounded. */
static FabProduct random_shape(FabRandom *random, FabFinish finish, gboolean convolution)
{
    const int steps[] = {1, 2, 16, 32, 48}, pooling = finish >= FAB_FINISH_POOL_FIRST ? 2 : 1;
    FabProduct p = {.rows = pooling * random_between(random, 1, 59), .finish = finish};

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

/* To the nearest with 8 significant bits, and to the even one from halfway. */
static void round_to_bfloat16(float *values, gsize count)
{
    for (gsize i = 0; i < count; i++) {
        int exponent = 0;
        const float fraction = frexpf(values[i], &exponent);
        values[i] = ldexpf(rintf(256 * fraction), exponent - 8);
    }
}

/* Each term is off by up to half a step of a, times a weight, and the errors are independent. */
static double integer_slack(const FabProduct *p, gsize a_count)
{
    float most = 0;

    for (gsize i = 0; i < a_count; i++)
        most = MAX(most, fabsf(p->a[i]));
    return 4 * sqrt(p->runs * p->depth) * most / FAB_PRODUCT_MOST_INT16;
}

/* Every term is as large as can be, and of one sign. */
START_TEST(rounded_sums_do_not_overflow)
{
    enum {
        DEPTH = 240,
        COLUMNS = FAB_PRODUCT_COLUMNS
    };
    float a[DEPTH], b[DEPTH * COLUMNS], rounded[(DEPTH + 1) * COLUMNS], c[COLUMNS];

    fab_cpu_force(_i);
    for (int i = 0; i < DEPTH * COLUMNS; i++) {
        a[i / COLUMNS] = -1024;
        b[i] = i % 2 ? 0.5F : -0.5F;
    }
    fab_product_round(b, DEPTH, COLUMNS, rounded);
    fab_multiply(
        &(FabProduct){1, COLUMNS, 1, DEPTH, a, 0, DEPTH, 1, b, .c = c, .rounded = rounded});
    for (int n = 0; n < COLUMNS; n++)
        assert_near(c[n] / DEPTH, n % 2 ? -512 : 512, 0.3);
}
END_TEST

START_TEST(product_matches_its_definition)
{
    fab_cpu_force(_i);
    for (int trial = 0; trial < 640; trial++) {
        FabRandom random = fab_random_stream(1, trial);
        FabProduct p = random_shape(&random, trial % 4, trial / 4 % 2);
        const int rows = p.finish >= FAB_FINISH_POOL_FIRST ? p.rows / 2 : p.rows;
        const gsize a_count =
            (p.runs - 1) * p.a_run + (p.rows - 1) * p.a_row + (p.depth - 1) * p.a_step + 1;
        const gsize b_count = (p.runs - 1) * p.b_run + p.depth * p.columns;
        g_autofree float *a = random_floats(&random, a_count);
        g_autofree float *b = random_floats(&random, b_count);
        g_autofree float *rounded = g_new(float, b_count + p.columns);
        g_autofree float *bias = random_floats(&random, p.columns);
        g_autofree float *before = random_floats(&random, p.rows * p.columns);
        g_autofree float *c = g_memdup2(before, sizeof(float) * rows * p.columns);
        g_autofree float *addend = g_memdup2(before, sizeof(float) * p.rows * p.columns);
        const float *add = fab_chance(&random, 0.6F) ? addend : NULL;

        p.a = a;
        p.b = b;
        p.c = c;
        p.bias = fab_chance(&random, 0.5F) ? bias : NULL;
        p.add = add && rows == p.rows && fab_chance(&random, 0.5F) ? c : add;
        if (p.a_step == 1 && p.a_row % 2 == 0 && p.depth % 2 == 0) {
            fab_product_round(b, (int)b_count / p.columns, p.columns, rounded);
            p.rounded = rounded;
        }
        fab_multiply(&p);
        if (p.rounded && _i == FAB_CPU_BF16) {
            round_to_bfloat16(a, a_count);
            round_to_bfloat16(b, b_count);
        }
        const double slack = p.rounded && _i == FAB_CPU_AVX2 ? integer_slack(&p, a_count) : 0;
        for (int i = 0; i < rows * p.columns; i++)
            assert_near(c[i], result_at(&p, add, before[i], i / p.columns, i % p.columns),
                        3e-4 + slack);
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
    const char *const names[] = {"baseline", "avx2", "avx512", "bf16"};
    g_setenv("FABRICINSPECT_CPU", names[_i], TRUE);
    ck_assert_int_eq(fab_cpu_level(), _i);
}
END_TEST

void add_tests(TCase *tests)
{
    add_test_at_each_level(tests, product_matches_its_definition);
    add_test_at_each_level(tests, rounded_sums_do_not_overflow);
    tcase_add_test(tests, shorthands_multiply_plain_and_transposed_matrices);
    add_test_at_each_level(tests, the_environment_picks_the_level);
}
