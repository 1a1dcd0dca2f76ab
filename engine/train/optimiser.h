/* From gradients to better parameters. */
#pragma once

#include "engine/network/layers.h"
#include "trainer.h"

typedef struct {
    FabOptimiser kind;
    double rate;
    int step, steps;
    float *velocity, *power, *update;
    double usual_length; /* of the gradient */
} FabDescent;

FabDescent fab_descent_new(const FabTrainSettings *settings, int parameter_count);
void fab_descent_clear(FabDescent *descent);

/* Drops the momentum, for when the parameters have changed their scale. */
void fab_descent_forget(FabDescent *descent, int parameter_count);

/* FALSE if the gradient is not finite. Changes `gradient`. */
gboolean fab_descent_step(FabDescent *descent, const FabNetwork *network, float *gradient,
                          float *parameters);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FabDescent, fab_descent_clear)
