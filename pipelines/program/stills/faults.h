/* Tells the user what `learn` left out of their clean cloth. */
#pragma once

#include "engine/detect/learner.h"

/* A numbered line for each, on standard error. `names` are those of the frames. */
void fab_faults_list(const FabFault *faults, int count, const GPtrArray *names);

/* One sheet of their pictures, with those numbers. With none, an earlier sheet is removed. */
gboolean fab_faults_show(const FabFault *faults, int count, const char *path, GError **error);
