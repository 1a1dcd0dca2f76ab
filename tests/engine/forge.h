/* Recipes and models whose checksum is right and whose content may be anything. */
#pragma once

#include "frame.h"

#define ENVELOPE_BYTES 64 /* the heading and the digest */

/* A copy of a stored file, with the digest that suits its content. */
GBytes *forge_seal(const guint8 *data, gsize size);

/* A woven pattern with a dark patch at `patch`. It is made of whole numbers alone, so unlike
 * procedural cloth it is the same in every release and on every CPU. */
Frame *forge_frame(int side, int number, FabBox patch);

/* Read the file, and inspect a frame with what they accept. They abort unless that ends in a
 * message or a score, and return whether the file was accepted. */
gboolean forge_use_model(GBytes *file);
gboolean forge_use_recipe(GBytes *file);
