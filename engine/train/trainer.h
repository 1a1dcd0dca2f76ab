/* Trains the network: sparse auto-encoder pre-training (eq. 1-5), then back-propagation
 * (Algorithm 1). */
#pragma once

#include "../base/image.h"
#include "../network/model.h"

G_BEGIN_DECLS

typedef enum {
    FAB_OPTIMISER_MUON, /* momentum, made orthogonal for each layer */
    FAB_OPTIMISER_ADAM,
    FAB_OPTIMISER_SGD, /* the paper's: momentum, weight decay and rate decay (eq. 17-19) */
} FabOptimiser;

/* A user's own picture. With no mask it is clean cloth, and gets synthetic flaws. */
typedef struct {
    FabImage image;
    const guint8 *mask; /* width x height, row by row, non-zero on defects; or NULL */
} FabExample;

typedef enum {
    FAB_TRAIN_PRETRAINING,
    FAB_TRAIN_BACKPROPAGATION,
} FabTrainPhase;

typedef void (*FabTrainProgress)(FabTrainPhase phase, int step, int steps, double loss,
                                 gpointer data);

typedef struct {
    guint32 seed;
    int steps;
    int pretraining_steps; /* for each layer; 0: start from random filters */
    int batch_size;        /* crops a step; rounded up to a multiple of 4 */
    /* Fine-tune so many times from `start`, by one seed after another, and take the mean of the
     * weights, which depends less on luck than any one. 0 is once. */
    int runs;
    FabOptimiser optimiser;
    double learning_rate;       /* 0: the optimiser's own default */
    double dropout;             /* probability, before the last fully connected layer */
    FabModel *start;            /* fine-tune this model, with no pre-training; or NULL */
    const FabExample *examples; /* or NULL for procedural cloth */
    int example_count;
    int threads;               /* 0: one for each core. The result does not depend on it. */
    FabTrainProgress progress; /* called after each step, on the caller's thread; or NULL */
    gpointer progress_data;
} FabTrainSettings;

/* Settings for a new network, on procedural cloth. */
FAB_API FabTrainSettings fab_train_defaults(void);
/* Settings that adapt `start` to a user's examples in a few minutes. */
FAB_API FabTrainSettings fab_train_fine_tuning_defaults(FabModel *start);

FAB_API FabModel *fab_train(const FabTrainSettings *settings, GError **error);

G_END_DECLS
