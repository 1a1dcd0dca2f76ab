/* Algorithm 2 against the fast solver, on the 1,024 blocks of one frame of procedural cloth with
 * a hole in it. Each gets one core, and starts from nothing:
 *
 *   ninja -C build tests/engine/time-solvers && build/tests/engine/time-solvers */
#include "frame.h"
#include "problem.h"

#include "engine/detect/decomposer.h"
#include "engine/detect/saliency/paper.h"
#include "engine/lowrank/alm.h"

#include <cblas.h>
#include <time.h>

#define SIDE 512
#define BLOCK 16
#define BLOCKS (SIDE / BLOCK * SIDE / BLOCK)
#define MOST_ROUNDS 200

static Problem pose(void)
{
    const FabSimulatorSettings cloth = cloth_number(1, SIDE, SIDE);
    g_autoptr(Frame) frame =
        frame_weave_flawed(&cloth, 0, (FabFlaw){FAB_FLAW_HOLE, 200, 300, 40, 40});
    g_autoptr(FabExtractor) extractor = fab_extractor_new();
    g_autoptr(FabFeatures) features = fab_extractor_run(
        extractor, &frame->image, &(FabExtractorSettings){.block_size = BLOCK}, NULL);
    Problem problem = problem_new(BLOCKS, FAB_RAW_FEATURES,
                                  fab_raw_lambda(FAB_DECOMPOSER_DEFAULTS.lambda, BLOCKS));

    fab_raw_gather(features, problem.blocks);
    return problem;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double report(const char *solver, const Problem *problem, double seconds)
{
    const double objective = problem_objective(problem);
    g_print("%-12s %9.4f s  objective %.6f  duality gap %.4f%%\n", solver, seconds, objective,
            100 * (1 - problem_lower_bound(problem) / objective));
    return objective;
}

int main(void)
{
    g_auto(Problem) p = pose();
    g_auto(FabScratch) scratch = {0};
    g_autoptr(GError) error = NULL;
    FabBackground background = {0};
    float lengths[BLOCKS];

    openblas_set_num_threads(1);
    g_print("%d blocks of %d features; OpenBLAS's %s kernels\n", p.count, p.size,
            openblas_get_corename());

    double start = now();
    if (!fab_background_fit(&background, p.blocks, p.count, p.size, p.lambda, MOST_ROUNDS, &scratch,
                            &error))
        g_error("%s", error->message);
    fab_background_split(&background, p.blocks, p.count, p.sparse, lengths);
    const double fast_seconds = now() - start;
    problem_answer(&p, &background);
    const double fast = report("fast", &p, fast_seconds);

    start = now();
    if (!fab_alm_solve(p.blocks, p.count, p.size, p.lambda, p.sparse, p.multiplier, &error))
        g_error("%s", error->message);
    const double alm_seconds = now() - start;
    const double alm = report("Algorithm 2", &p, alm_seconds);

    g_print("The fast solver is %.0f times as fast, and its objective differs by %+.4f%%\n",
            alm_seconds / fast_seconds, 100 * (fast / alm - 1));
    return 0;
}
