/* The two solvers of eq. 12. */
#include "compare.h"
#include "problem.h"

#include "engine/base/error.h"
#include "engine/lowrank/alm.h"

#include <cblas.h>

#define ROUNDS 200

static Problem plant(int number)
{
    const struct {
        int count, size, rank;
        double noise, lambda;
    } kinds[] = {
        {60, 16, 3, 0.1, 0.2},  {75, 32, 3, 0, 0.2},    /* X itself has less than full rank */
        {80, 48, 6, 0.1, 0.1},  {20, 48, 3, 0.1, 0.4},  /* fewer blocks than features */
        {50, 32, 3, 0.1, 0.01}, {60, 16, 4, 0.3, 0.45}, /* nearly all is sparse; nearly nothing */
    };
    return problem_plant(number, kinds[number].count, kinds[number].size, kinds[number].rank,
                         kinds[number].noise, kinds[number].lambda);
}

static void solve_alm(Problem *p)
{
    ck_assert(
        fab_alm_solve(p->blocks, p->count, p->size, p->lambda, p->sparse, p->multiplier, NULL));
}

static void solve_fast(Problem *p, FabBackground *background, int rounds)
{
    g_auto(FabScratch) scratch = {0};
    ck_assert(fab_background_fit(background, p->blocks, p->count, p->size, p->lambda, rounds,
                                 &scratch, NULL));
    problem_answer(p, background);
}

static double duality_gap(const Problem *p)
{
    return 1 - problem_lower_bound(p) / problem_objective(p);
}

static double sparse_length(const Problem *p, int block)
{
    return cblas_snrm2(p->size, p->sparse + block * p->size, 1);
}

/* The gap is mostly the multipliers': the objectives are far closer to each other than that. */
START_TEST(both_solvers_close_the_duality_gap_and_agree)
{
    g_auto(Problem) alm = plant(_i);
    g_auto(Problem) fast = plant(_i);
    const int area = alm.count * alm.size;

    solve_alm(&alm);
    assert_near(duality_gap(&alm), 0, 1e-2);
    for (FabCpuLevel level = 0; level <= fab_cpu_best(); level++) {
        fab_cpu_force(level);
        solve_fast(&fast, &(FabBackground){0}, ROUNDS);
        assert_near(duality_gap(&fast), 0, 5e-3);
        assert_near(problem_objective(&fast) / problem_objective(&alm), 1, 2e-4);
        cblas_saxpy(area, -1, alm.sparse, 1, fast.sparse, 1);
        assert_near(cblas_snrm2(area, fast.sparse, 1), 0, 0.05 * cblas_snrm2(area, alm.sparse, 1));
    }
}
END_TEST

START_TEST(a_wrong_answer_leaves_a_gap)
{
    g_auto(Problem) p = plant(0);

    p.lambda *= 1.5;
    solve_fast(&p, &(FabBackground){0}, ROUNDS);
    p.lambda /= 1.5;
    ck_assert_double_gt(duality_gap(&p), 0.02);
}
END_TEST

START_TEST(only_planted_outliers_are_sparse)
{
    g_auto(Problem) p = problem_plant(7, 100, 32, 3, 0, 0.3);

    if (_i)
        solve_alm(&p);
    else
        solve_fast(&p, &(FabBackground){0}, ROUNDS);
    for (int i = 0; i < p.count; i++)
        if (i % OUTLIER_SPACING)
            assert_near(sparse_length(&p, i), 0, 1e-3);
        else
            assert_near(sparse_length(&p, i), 1, 0.5);
}
END_TEST

START_TEST(a_background_serves_blocks_outside_its_fit)
{
    g_auto(Problem) p = problem_plant(8, 1500, 32, 4, 0.1, 0.08);
    FabBackground background = {0};
    g_auto(FabScratch) scratch = {0};

    ck_assert(fab_background_fit(&background, p.blocks, 500, p.size, p.lambda, 20, &scratch, NULL));
    problem_answer(&p, &background);
    for (int i = 500; i < p.count; i++)
        assert_near(sparse_length(&p, i) > 0.4, i % OUTLIER_SPACING == 0, 0);
}
END_TEST

/* The next frame has other blocks of the same cloth. */
START_TEST(starting_from_the_last_frame_saves_rounds)
{
    g_auto(Problem) both = problem_plant(9, 1000, 32, 4, 0.1, 0.08);
    Problem first = both, next = both;
    FabBackground background = {0};

    first.count = next.count = 500;
    next.blocks += first.count * first.size;
    solve_fast(&next, &(FabBackground){0}, ROUNDS);
    const double best = problem_objective(&next);
    solve_fast(&next, &(FabBackground){0}, 1);
    const double cold = problem_objective(&next) - best;
    solve_fast(&first, &background, ROUNDS);
    solve_fast(&next, &background, 1);
    assert_near(problem_objective(&next), best, cold / 2);
}
END_TEST

START_TEST(a_start_from_other_cloth_reaches_the_same_optimum)
{
    g_auto(Problem) other = problem_plant(10, 300, 16, 2, 0, 0.1);
    g_auto(Problem) p = problem_plant(11, 300, 16, 5, 0.1, 0.1);
    FabBackground background = {0};

    solve_fast(&other, &background, ROUNDS);
    solve_fast(&p, &background, ROUNDS);
    assert_near(duality_gap(&p), 0, 5e-3);
}
END_TEST

START_TEST(blank_blocks_have_no_sparse_part)
{
    g_auto(Problem) p = problem_plant(12, _i ? 40 : 1, 16, 1, 0, 0.2);

    memset(p.blocks, 0, sizeof(float) * p.count * p.size);
    solve_fast(&p, &(FabBackground){0}, ROUNDS);
    assert_near(cblas_sasum(p.count * p.size, p.sparse, 1), 0, 0);
    solve_alm(&p);
    assert_near(cblas_sasum(p.count * p.size, p.sparse, 1), 0, 0);
}
END_TEST

START_TEST(what_is_no_number_is_an_error)
{
    g_auto(Problem) p = plant(0);
    g_auto(FabScratch) scratch = {0};
    g_autoptr(GError) error = NULL;

    p.blocks[77] = _i % 2 ? NAN : INFINITY;
    if (_i / 2)
        ck_assert(!fab_alm_solve(p.blocks, p.count, p.size, p.lambda, p.sparse, NULL, &error));
    else
        ck_assert(!fab_background_fit(&(FabBackground){0}, p.blocks, p.count, p.size, p.lambda,
                                      ROUNDS, &scratch, &error));
    ck_assert(g_error_matches(error, FAB_ERROR, FAB_ERROR_NUMERIC));
}
END_TEST

/* The t for which |y / (t + reach)| is 1, by bisection; 0 if there is none. */
static double plain_length(const FabBackground *background, const float *y)
{
    double low = 0, high = cblas_snrm2(background->size, y, 1);

    for (int step = 0; step < 40; step++) {
        double t = (low + high) / 2, squares = 0;
        for (int k = 0; k < background->size; k++)
            squares += pow(y[k] / (t + background->reach[k]), 2);
        *(squares > 1 ? &low : &high) = t;
    }
    return low;
}

START_TEST(sparse_lengths_match_bisection)
{
    fab_cpu_force(_i);
    for (int count = 1; count < 60; count++) {
        FabRandom random = fab_random_stream(13, count);
        FabBackground background = {16 * random_between(&random, 1, 3)};
        g_autofree float *turned = random_floats(&random, (gsize)count * background.size);
        g_autofree float *lengths = g_new(float, count);
        const float least = fab_log_uniform(&random, 1e-12F, 1);

        for (int k = 0; k < background.size; k++)
            background.reach[k] = fab_log_uniform(&random, least, 3);
        for (int i = 0; i < count; i++) {
            const float scale = fab_log_uniform(&random, 0.01F, 1),
                        noise = fab_log_uniform(&random, 1e-6F, 1);
            for (int k = 0; k < background.size; k++)
                turned[i * background.size + k] *= scale * (background.reach[k] + noise);
        }
        FAB_CPU_PICK(fab_sparse_kernel)->lengths(&background, turned, count, lengths);
        for (int i = 0; i < count; i++) {
            const float *block = turned + i * background.size;
            assert_near(lengths[i], plain_length(&background, block),
                        2e-3 * cblas_snrm2(background.size, block, 1));
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, both_solvers_close_the_duality_gap_and_agree, 0, 6);
    tcase_add_test(tests, a_wrong_answer_leaves_a_gap);
    tcase_add_loop_test(tests, only_planted_outliers_are_sparse, 0, 2);
    tcase_add_test(tests, a_background_serves_blocks_outside_its_fit);
    tcase_add_test(tests, starting_from_the_last_frame_saves_rounds);
    tcase_add_test(tests, a_start_from_other_cloth_reaches_the_same_optimum);
    tcase_add_loop_test(tests, blank_blocks_have_no_sparse_part, 0, 2);
    tcase_add_loop_test(tests, what_is_no_number_is_an_error, 0, 4);
    add_test_at_each_level(tests, sparse_lengths_match_bisection);
}
