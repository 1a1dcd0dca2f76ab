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
    g_clear_pointer(&still->extractor, fab_extractor_free);
    g_clear_pointer(&still->decomposer, fab_decomposer_free);
    g_clear_pointer(&still->segmenter, fab_segmenter_free);
    g_clear_pointer(&still->painter, fab_painter_free);
}

gboolean fab_still_extract(FabStill *still, const char *path, const FabSettings *settings,
                           int threads)
{
    forget_last(still);
    if (!still->extractor) {
        still->extractor = fab_extractor_new();
        still->decomposer = fab_decomposer_new();
        still->segmenter = fab_segmenter_new();
        still->painter = fab_painter_new();
    }
    still->picture = fab_picture_load(path, &still->error);
    if (!still->picture)
        return FALSE;

    FabExtractorSettings extractor = settings->extractor;
    extractor.threads = threads;
    still->features =
        fab_extractor_run(still->extractor, &still->picture->image, &extractor, &still->error);
    g_prefix_error(&still->error, "%s: ", path);
    return still->features != NULL;
}

gboolean fab_still_inspect(FabStill *still, const char *path, const FabSettings *settings,
                           int threads)
{
    if (!fab_still_extract(still, path, settings, threads))
        return FALSE;

    FabDecomposerSettings decomposer = settings->decomposer;
    decomposer.threads = threads;
    still->saliency =
        fab_decomposer_run(still->decomposer, still->features, &decomposer, &still->error);
    g_prefix_error(&still->error, "%s: ", path);
    if (!still->saliency)
        return FALSE;
    still->findings = fab_segmenter_run(still->segmenter, still->saliency, &still->picture->image,
                                        &settings->segmenter);
    return TRUE;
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

    memset(mask->pixels, 0, (gsize)findings->width * findings->height);
    for (int i = 0; i < findings->defect_count; i++) {
        FabBox box = findings->defects[i].box;
        for (int y = 0; y < box.height; y++) {
            const guint8 *from = findings->defects[i].mask + (gsize)y * box.width;
            guint8 *to = mask->pixels + (gsize)(box.y + y) * findings->width + box.x;
            for (int x = 0; x < box.width; x++)
                to[x] |= from[x];
        }
    }
    return mask;
}

FabPicture *fab_still_annotate(const FabStill *still)
{
    const FabImage *image = &still->picture->image;
    FabPicture *picture = fab_picture_new(image->width, image->height, 3, FAB_DEPTH_8);
    FabCanvas canvas = fab_canvas_rgb(picture->pixels, image->width, image->height,
                                      picture->image.channels[0].row_stride);

    fab_canvas_show(&canvas, image, fab_image_bits(image));
    fab_painter_draw(still->painter, &canvas, &(FabScene){still->findings}, &FAB_STYLE_DEFAULTS);
    return picture;
}
