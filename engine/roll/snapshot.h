#pragma once

#include "../base/image.h"

/* A small grey JPEG of a box and the cloth around it, in Base64; NULL if it cannot be made. */
char *fab_snapshot_take(const FabImage *image, FabBox box);
