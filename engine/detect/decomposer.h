/* Stage 2: splits features into background and sparse part (eq. 12), and makes saliency of the
 * sparse part (eq. 14 and 15). */
#pragma once

#include "extractor.h"
#include "recipe.h"

G_BEGIN_DECLS

#define FAB_ALM_MAX_BLOCKS 1024

typedef enum {
    FAB_SOLVER_FAST, /* linear in the number of blocks */
    FAB_SOLVER_ALM,  /* the paper's Algorithm 2, on up to FAB_ALM_MAX_BLOCKS raw blocks */
} FabSolver;

typedef struct {
    FabRecipe *recipe; /* or NULL */
    FabSolver solver;
    double lambda;    /* eq. 12's weight, before scaling to the numbers of features and blocks */
    gboolean history; /* FALSE: no frame's result depends on another's */
    gboolean standardise; /* FALSE: decompose one frame's raw features, as the paper does; the
                           * recipe and history are unused, and scores have no absolute scale */
    int threads;          /* 0: one for each core */
} FabDecomposerSettings;

#define FAB_DECOMPOSER_DEFAULTS                                                                    \
    ((FabDecomposerSettings){.lambda = 0.15, .history = TRUE, .standardise = TRUE})

/* One frame's map of scores, where 1 is the threshold. Shared and reused like FabFeatures, to
 * which it holds no reference. */
typedef struct FabSaliency FabSaliency;
FAB_API FabSaliency *fab_saliency_ref(FabSaliency *saliency);
FAB_API void fab_saliency_unref(FabSaliency *saliency);

/* Scores of `count` pixels of the frame from (x, y) rightwards; 0 where nothing was inspected. */
FAB_API void fab_saliency_read(const FabSaliency *saliency, int x, int y, int count, float *scores);

/* Remembers the cloth seen so far. One caller at a time. */
typedef struct FabDecomposer FabDecomposer;
FAB_API FabDecomposer *fab_decomposer_new(void);
FAB_API void fab_decomposer_free(FabDecomposer *decomposer);

/* Forgets the stream's past. A change of recipe, model or block size does so too. */
FAB_API void fab_decomposer_reset(FabDecomposer *decomposer);

FAB_API FabSaliency *fab_decomposer_run(FabDecomposer *decomposer, const FabFeatures *features,
                                        const FabDecomposerSettings *settings, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabSaliency, fab_saliency_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabDecomposer, fab_decomposer_free)

G_END_DECLS
