#include "forge.h"

#include "engine/base/random.h"
#include "engine/detect/recipe/content.h"
#include "rig.h"

#define DIGEST_BYTES 32

GBytes *forge_seal(const guint8 *data, gsize size)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 *copy = g_memdup2(data, size);

    if (size >= ENVELOPE_BYTES) {
        g_checksum_update(checksum, data + ENVELOPE_BYTES, (gssize)size - ENVELOPE_BYTES);
        g_checksum_get_digest(checksum, copy + ENVELOPE_BYTES - DIGEST_BYTES,
                              &(gsize){DIGEST_BYTES});
    }
    return g_bytes_new_take(copy, size);
}

Frame *forge_frame(int side, int number, FabBox patch)
{
    FabRandom random = fab_random_stream(0, number);
    Frame *frame = frame_new(side, side);

    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            frame->pixels[y * side + x] = 100 + 12 * ABS((x + number) % 6 - 3) +
                                          9 * ABS((x + y) % 5 - 2) + fab_random_below(&random, 12);
    frame_paint(frame, patch, 0.5, 0, 0);
    return frame;
}

static gboolean use(Rig *rig, gboolean accepted, const GError *refusal)
{
    g_autoptr(Frame) frame = forge_frame(FAB_MIN_SIDE + 5, 0, (FabBox){20, 10, 6, 6});
    g_autoptr(GError) error = NULL;

    if (accepted == (refusal != NULL))
        g_error("a file must be accepted, or refused with a message");
    if (accepted && rig_try(rig, &frame->image, &error) && !isfinite(rig->findings->score))
        g_error("an accepted file gives a score of %g", rig->findings->score);
    if (accepted && !rig->findings && !error)
        g_error("inspection failed with no message");
    return accepted;
}

gboolean forge_use_model(GBytes *file)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FabModel) model = fab_model_from_bytes(file, &error);
    g_autoptr(Rig) rig = rig_new(NULL);

    rig->extract.model = model;
    return use(rig, model != NULL, error);
}

gboolean forge_use_recipe(GBytes *file)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FabRecipe) recipe = fab_recipe_from_bytes(file, &error);
    g_autoptr(Rig) rig = rig_new(recipe);

    return use(rig, recipe != NULL, error);
}
