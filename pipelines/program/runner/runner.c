#include "runner.h"

#include "cli/command.h"

FabRunner *fab_runner_new(const FabStreamInput *input, const FabSourceOptions *options,
                          FabChainMaker make_chain, gpointer data)
{
    FabRunner *runner = g_new(FabRunner, 1);

    *runner = (FabRunner){fab_source_new(input, options), NULL, make_chain, data};
    g_mutex_init(&runner->lock);
    g_mutex_init(&runner->turnstile);
    fab_command_never_wait();
    return runner;
}

void fab_runner_free(FabRunner *runner)
{
    g_clear_pointer(&runner->chain, fab_chain_free);
    fab_source_free(runner->source);
    g_mutex_clear(&runner->lock);
    g_mutex_clear(&runner->turnstile);
    g_free(runner);
}

/* A mutex alone would go back to a stream that never rests, however long another thread waited. */
void fab_runner_lock(FabRunner *runner)
{
    g_mutex_lock(&runner->turnstile);
    g_mutex_lock(&runner->lock);
    g_mutex_unlock(&runner->turnstile);
}

void fab_runner_unlock(FabRunner *runner)
{
    g_mutex_unlock(&runner->lock);
}

static void inspect(FabRunner *runner, GstSample *sample, FabRunnerStep *step)
{
    if (!runner->chain)
        runner->chain = runner->make_chain(runner->data, sample, fab_source_is_live(runner->source),
                                           &step->failure);
    if (runner->chain && fab_chain_inspect(runner->chain, sample, &step->failure))
        step->frame = fab_chain_last_frame(runner->chain);
    else
        g_clear_pointer(&runner->chain, fab_chain_free);
}

FabRunnerStep fab_runner_step(FabRunner *runner)
{
    g_autoptr(GstSample) sample = NULL;
    FabRunnerStep step = {0};

    step.status = fab_source_next(runner->source, &sample, &step.trouble);
    if (step.trouble)
        fab_command_warn("%s", step.trouble->message);
    fab_runner_lock(runner);
    if (runner->chain && step.trouble && step.status != FAB_SOURCE_UNREADABLE)
        fab_chain_log(runner->chain, "source-lost", step.trouble->message);
    if (sample)
        inspect(runner, sample, &step);
    fab_runner_unlock(runner);
    return step;
}

void fab_runner_step_clear(FabRunnerStep *step)
{
    g_clear_pointer(&step->frame, gst_sample_unref);
    g_clear_error(&step->trouble);
    g_clear_error(&step->failure);
}

gboolean fab_runner_end_chain(FabRunner *runner, GError **error)
{
    const gboolean whole = !runner->chain || fab_chain_finish(runner->chain, error);

    g_clear_pointer(&runner->chain, fab_chain_free);
    return whole;
}
