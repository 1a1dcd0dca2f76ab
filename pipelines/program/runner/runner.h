/* Takes a stream's frames into a chain. The source's pipeline may come and go; the chain lasts, and
 * with it the log, the roll and the recording. */
#pragma once

#include "chain.h"

/* Called at a frame that finds no chain, so that a wrong input leaves nothing behind. */
typedef FabChain *(*FabChainMaker)(gpointer data, GstSample *first, gboolean live, GError **error);

typedef struct {
    FabSource *source;
    FabChain *chain; /* or NULL; under the lock, if another thread may end it */

    /*< private >*/
    FabChainMaker make_chain;
    gpointer data;
    GMutex lock, turnstile;
} FabRunner;

FabRunner *fab_runner_new(const FabStreamInput *input, const FabSourceOptions *options,
                          FabChainMaker make_chain, gpointer data);
void fab_runner_free(FabRunner *runner);

typedef struct {
    FabSourceStatus status;
    GstSample *frame; /* as inspected, or NULL */
    GError *trouble;  /* the source's, which the user and the log have been told of */
    GError *failure;  /* the chain's, which is gone: the next frame makes another */
} FabRunnerStep;

/* Waits a moment for a frame, and inspects it. */
FabRunnerStep fab_runner_step(FabRunner *runner);
void fab_runner_step_clear(FabRunnerStep *step);

/* Holds the stream between two frames, from any thread. */
void fab_runner_lock(FabRunner *runner);
void fab_runner_unlock(FabRunner *runner);

/* Completes the chain's files, if there is one, and lets go of it. Hold the lock if another thread
 * takes the steps. */
gboolean fab_runner_end_chain(FabRunner *runner, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabRunner, fab_runner_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FabRunnerStep, fab_runner_step_clear)
