/* unmixing.json, which docs/ica.md describes. */
#pragma once

#include "engine/ica/separator.h"

gboolean fab_unmixing_save(const char *path, char *const *images, const FabIcaSettings *settings,
                           const FabSeparation *separation, GError **error);
