#include "still.h"

static void forget_last(FabStill *still)
{
    g_clear_pointer(&still->picture, fab_picture_free);
    g_clear_pointer(&still->features, fab_features_unref);
    g_clear_pointer(&still->saliency, fab_saliency_unref);
    g_clear_pointer(&still->findings, fab_findings_unref);
    g_clear_error(&still->error);
}

void fab_still_clear(FabStill *still)
{
    forget_last(still);
    g_clear_pointer(&still->inspector, fab_inspector_free);
}

gboolean fab_still_run(FabStill *still, const char *path, FabStillGoal goal,
                       const FabSettings *settings, int threads)
{
    FabInspectorSettings engine = settings->engine;

    forget_last(still);
    if (!still->inspector)
        still->inspector = fab_inspector_new();
    still->picture = fab_picture_load(path, &still->error);
    if (!still->picture)
        return FALSE;

    const FabImage *image = &still->picture->image;
    engine.threads = threads;
    if (goal == FAB_STILL_FEATURES)
        still->features = fab_inspector_extract(still->inspector, image, &engine, &still->error);
    else
        still->findings =
            fab_inspector_run(still->inspector, image, &engine, &still->saliency, &still->error);
    g_prefix_error(&still->error, "%s: ", path);
    return !still->error;
}

FabPicture *fab_still_map(const FabStill *still)
{
    int width = still->findings->width, height = still->findings->height;
    float sensitivity = still->findings->sensitivity;
    FabPicture *map = fab_picture_new(width, height, 1, FAB_DEPTH_16_LE);
    g_autofree float *scores = g_new(float, width);

    for (int y = 0; y < height; y++) {
        guint16 *row = (guint16 *)map->pixels + (gsize)y * width;
        fab_saliency_read(still->saliency, 0, y, width, scores);
        for (int x = 0; x < width; x++)
            row[x] = (guint16)(65535.5F - 65535 / (1 + MAX(scores[x] * sensitivity, 0)));
    }
    return map;
}

FabPicture *fab_still_mask(const FabStill *still)
{
    const FabFindings *findings = still->findings;
    FabPicture *mask = fab_picture_new(findings->width, findings->height, 1, FAB_DEPTH_8);

    fab_findings_draw_mask(findings, mask->pixels);
    return mask;
}

FabPicture *fab_still_annotate(const FabStill *still)
{
    const FabImage *image = &still->picture->image;
    FabPicture *picture = fab_picture_new(image->width, image->height, 3, FAB_DEPTH_8);

    fab_findings_annotate(still->findings, image, picture->pixels);
    return picture;
}
