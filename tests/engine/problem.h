/* Instances of eq. 12, and a check of any solver's answer that needs no other solver. */
#pragma once

#include "engine/lowrank/fast.h"

typedef struct {
    int count, size;
    double lambda;
    float *blocks;              /* X, a row for each block */
    float *sparse, *multiplier; /* a solver's S, and its answer to the dual problem */
} Problem;

/* All zero. */
Problem problem_new(int count, int size, double lambda);

#define OUTLIER_SPACING 25

/* Blocks of mean length 1 near a subspace of `rank` dimensions, but for every OUTLIER_SPACING-th.
 * `noise` is the length of what is added to each. */
Problem problem_plant(int seed, int count, int size, int rank, double noise, double lambda);
void problem_clear(Problem *problem);

/* Sets the answer to what a fitted background implies. */
void problem_answer(Problem *problem, const FabBackground *background);

/* |L|_* + lambda |S|_2,1 for the least L that makes X = XL + S. It is not below the optimum. */
double problem_objective(const Problem *problem);

/* The dual objective, once the multiplier is scaled to be feasible. It is not above the optimum. */
double problem_lower_bound(const Problem *problem);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Problem, problem_clear)
