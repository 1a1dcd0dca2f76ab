/* The four algorithms, on signals whose mixing is known. */
#include "engine/base/random.h"
#include "engine/ica/matrix.h"
#include "engine/ica/sums.h"
#include "tests/engine/suite.h"

enum {
    LENGTH = 20011 /* no multiple of a vector */
};

/* Sources have a letter each: peaked, skewed, flat or Gaussian. All have unit variance. */
static float draw(FabRandom *random, char shape)
{
    float u = fab_uniform(random, 1e-6F, 1), angle = fab_uniform(random, 0, 2 * G_PI);
    if (shape == 'p')
        return logf(u) * fab_random_sign(random) / (float)G_SQRT2;
    if (shape == 's') /* two levels, as of a print that covers 23% of the cloth */
        return ((u < 0.23F) - 0.23F) / sqrtf(0.23F * 0.77F);
    return shape == 'f' ? (2 * u - 1) * sqrtf(3) : sqrtf(-2 * logf(u)) * cosf(angle);
}

static float values[FAB_ICA_MAX_INPUTS][LENGTH];
static FabIcaMatrix mixing;
static FabIcaSignals signals;

static void mix(const char *shapes, int count)
{
    FabRandom random = fab_random_stream(1, count);
    mixing = (FabIcaMatrix){count, (int)strlen(shapes)};
    signals = (FabIcaSignals){count, LENGTH};
    for (int i = 0; i < count; i++) {
        signals.at[i] = values[i];
        for (int j = 0; j < mixing.columns; j++)
            mixing.at[i][j] = fab_uniform(&random, 0, 1) + (i == j);
    }
    for (int t = 0; t < LENGTH; t++) {
        double sources[FAB_ICA_MAX_INPUTS] = {0};
        for (int j = 0; j < mixing.columns; j++)
            sources[j] = draw(&random, shapes[j]);
        for (int i = 0; i < count; i++)
            values[i][t] = (float)(10 + fab_ica_dot(mixing.at[i], sources, mixing.columns));
    }
}

static FabIcaSolution solve(FabIcaSettings settings, const FabIcaSolution *last)
{
    g_autoptr(FabIca) ica = fab_ica_new();
    FabIcaSolution solution;
    fab_ica_solve(ica, &signals, &settings, last, &solution);
    return solution;
}

static FabIcaSettings by(int algorithm)
{
    FabIcaSettings settings = fab_ica_defaults();
    settings.algorithm = algorithm;
    return settings;
}

static void assert_separates(FabIcaSettings settings)
{
    FabIcaSolution solution = solve(settings, NULL);
    ck_assert(solution.converged);
    ck_assert_double_lt(fab_ica_performance_index(&solution.unmixing, &mixing), 0.04);
}

START_TEST(separates_from_two_to_sixteen_inputs)
{
    const char *shapes = _i == FAB_ICA_INFOMAX ? "pppppppppppppppp" : "pfpfpfpfpfpfpfpf";
    const int counts[] = {2, 3, 5, 16};
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
        mix(shapes + 16 - counts[i], counts[i]);
        assert_separates(by(_i));
    }
}

START_TEST(each_form_of_fastica_separates)
{
    FabIcaSettings settings = by(FAB_ICA_FASTICA);
    settings.nonlinearity = _i % 3;
    settings.deflation = _i / 3;
    mix("pfgf", 4);
    assert_separates(settings);
}

/* A start near the point midway between two sources moves too little for this tolerance. */
START_TEST(fastica_does_not_stop_at_a_saddle)
{
    FabIcaSettings settings = by(FAB_ICA_FASTICA);
    settings.nonlinearity = _i;
    settings.tolerance = 0.05;
    mix("ff", 2);
    for (; settings.seed < 200; settings.seed++)
        assert_separates(settings);
}

/* Without its bias, the logistic takes these for flat ones. */
START_TEST(infomax_separates_skewed_sources)
{
    mix("sss", 3);
    assert_separates(by(FAB_ICA_INFOMAX));
}

START_TEST(plain_infomax_cannot_separate_flat_sources)
{
    mix("fff", 3);
    FabIcaSolution solution = solve(by(FAB_ICA_INFOMAX), NULL);
    ck_assert_double_gt(fab_ica_performance_index(&solution.unmixing, &mixing), 0.5);
    assert_separates(by(FAB_ICA_EXTENDED_INFOMAX));
}

START_TEST(the_fixed_step_ends_where_the_default_does)
{
    FabIcaSettings fixed = by(_i);
    fixed.step = 0.2;
    fixed.max_iterations = 2000;
    mix(_i == FAB_ICA_INFOMAX ? "ppp" : "pfp", 3);
    FabIcaSolution quick = solve(by(_i), NULL), slow = solve(fixed, NULL);
    ck_assert(slow.converged);
    ck_assert_int_gt(slow.iterations, quick.iterations);
    for (int k = 0; k < 9; k++)
        ck_assert_double_eq_tol(slow.unmixing.at[k / 3][k % 3], quick.unmixing.at[k / 3][k % 3],
                                0.005);
}

START_TEST(says_when_it_has_not_converged)
{
    FabIcaSettings settings = by(_i);
    settings.max_iterations = 2;
    mix("pppp", 4);
    FabIcaSolution solution = solve(settings, NULL);
    ck_assert(!solution.converged);
    ck_assert_int_eq(solution.iterations, 2);
}

START_TEST(repeats_exactly_and_another_seed_keeps_order_and_sign)
{
    FabIcaSettings settings = by(_i);
    mix("ppp", 3);
    FabIcaSolution first = solve(settings, NULL), again = solve(settings, NULL);
    settings.seed = 7;
    FabIcaSolution other = solve(settings, NULL);
    ck_assert_mem_eq(&first.unmixing, &again.unmixing, sizeof first.unmixing);
    for (int k = 0; k < 9; k++)
        ck_assert_double_eq_tol(other.unmixing.at[k / 3][k % 3], first.unmixing.at[k / 3][k % 3],
                                0.005);
}

START_TEST(resumes_with_the_last_order_and_signs)
{
    mix("ppp", 3);
    FabIcaSolution first = solve(by(_i), NULL), last = first;
    memcpy(last.unmixing.at[0], first.unmixing.at[2], sizeof first.unmixing.at[0]);
    memcpy(last.unmixing.at[2], first.unmixing.at[0], sizeof first.unmixing.at[0]);
    fab_ica_scale_row(&last.unmixing, 1, -1);
    FabIcaSolution next = solve(by(_i), &last);
    for (int k = 0; k < 9; k++)
        ck_assert_double_eq_tol(next.unmixing.at[k / 3][k % 3], last.unmixing.at[k / 3][k % 3],
                                0.005);
}

START_TEST(two_gaussians_do_not_keep_it_waiting)
{
    mix("pgg", 3);
    FabIcaSolution solution = solve(by(_i), NULL);
    ck_assert(solution.converged);
    ck_assert_int_eq(__builtin_popcount(solution.gaussian), 2);
}

START_TEST(redundant_signals_add_no_component)
{
    mix("pf", 5);
    assert_separates(by(FAB_ICA_FASTICA));
    for (int i = 0; i < 5; i++)
        for (int t = 0; t < LENGTH; t++)
            values[i][t] = 3;
    ck_assert_int_eq(solve(by(FAB_ICA_FASTICA), NULL).unmixing.rows, 0);
}

START_TEST(pca_keeps_the_strongest_directions)
{
    FabIcaSettings settings = by(FAB_ICA_FASTICA);
    FabRandom random = {1};
    mix("pf", 4);
    for (int i = 0; i < 4; i++)
        for (int t = 0; t < LENGTH; t++)
            values[i][t] += 0.02F * fab_normal(&random);
    ck_assert_int_eq(solve(settings, NULL).unmixing.rows, 4);
    settings.components = 2;
    assert_separates(settings);
}

START_TEST(the_measures_match_their_definitions)
{
    FabIcaMatrix identity = fab_ica_identity(2), swap = {2, 2, {{0, -3}, {2, 0}}};
    FabIcaMatrix leaky = {2, 2, {{1, 0.5}, {0, 2}}};
    ck_assert_double_eq(fab_ica_performance_index(&swap, &identity), 0);
    ck_assert_double_eq_tol(fab_ica_performance_index(&leaky, &identity), (0.5 + 0.25) / 2, 1e-12);

    const float square_wave[] = {7, 9, 7, 9}, spike[] = {0, 0, 0, 4};
    FabIcaSignals both = {2, 4, {square_wave, spike}};
    ck_assert_double_eq_tol(fab_ica_kurtosis(&both, identity.at[0]), -2, 1e-9);
    ck_assert_double_eq_tol(fab_ica_kurtosis(&both, identity.at[1]), 21.0 / 9 - 3, 1e-9);
}

START_TEST(each_cpu_level_matches_plain_arithmetic)
{
    const double weights[] = {0.8, -0.3, -0.5}, bias = 0.4;
    double g_z = 0, mean = 0, slope = 0;
    mix("pfp", 3);
    for (int t = 0; t < LENGTH; t++) {
        double y = bias + weights[0] * values[0][t] + weights[1] * values[1][t] +
                   weights[2] * values[2][t];
        const double g[] = {tanh(y), y * exp(-y * y / 2), y * y * y};
        const double derivative[] = {1 - g[0] * g[0], (1 - y * y) * exp(-y * y / 2), 3 * y * y};
        g_z += g[_i] * values[1][t] / LENGTH;
        mean += g[_i] / LENGTH;
        slope += derivative[_i] / LENGTH;
    }
    for (FabCpuLevel level = FAB_CPU_BASELINE; level <= fab_cpu_best(); level++) {
        FabIcaMeans means;
        fab_cpu_force(level);
        FAB_CPU_PICK(fab_ica_sums)->expect(&signals, weights, bias, _i, &means);
        ck_assert_double_eq_tol(means.g_z[1], g_z, 1e-4);
        ck_assert_double_eq_tol(means.g, mean, 1e-4);
        ck_assert_double_eq_tol(means.slope, slope, 1e-4);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, separates_from_two_to_sixteen_inputs, 0, 4);
    tcase_add_loop_test(tests, each_form_of_fastica_separates, 0, 6);
    tcase_add_loop_test(tests, fastica_does_not_stop_at_a_saddle, 0, 3);
    tcase_add_test(tests, infomax_separates_skewed_sources);
    tcase_add_test(tests, plain_infomax_cannot_separate_flat_sources);
    tcase_add_loop_test(tests, the_fixed_step_ends_where_the_default_does, 1, 4);
    tcase_add_loop_test(tests, says_when_it_has_not_converged, 0, 4);
    tcase_add_loop_test(tests, repeats_exactly_and_another_seed_keeps_order_and_sign, 0, 4);
    tcase_add_loop_test(tests, resumes_with_the_last_order_and_signs, 0, 4);
    tcase_add_loop_test(tests, two_gaussians_do_not_keep_it_waiting, 0, 4);
    tcase_add_test(tests, redundant_signals_add_no_component);
    tcase_add_test(tests, pca_keeps_the_strongest_directions);
    tcase_add_test(tests, the_measures_match_their_definitions);
    tcase_add_loop_test(tests, each_cpu_level_matches_plain_arithmetic, 0, 3);
}
