#pragma once

#include "engine/base/json.h"
#include "engine/detect/setup.h"

/* What `check --json` prints, and the station's page shows. */
json_t *fab_setup_describe(const FabSetup *setup);
