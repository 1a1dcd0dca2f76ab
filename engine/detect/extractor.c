#include "colour.h"
#include "engine/base/error.h"
#include "engine/base/numbers.h"
#include "engine/network/forward.h"
#include "features/flat-field.h"
#include "frame/edges.h"

struct FabExtractor {
    FabWorkers *workers;
    FabPool *surveys, *blocks;
    FabFlatField field;
    FabScratch work;
};

FabExtractor *fab_extractor_new(void)
{
    FabExtractor *extractor = g_new0(FabExtractor, 1);
    extractor->surveys = fab_pool_new();
    extractor->blocks = fab_pool_new();
    return extractor;
}

void fab_extractor_free(FabExtractor *extractor)
{
    if (!extractor)
        return;
    fab_workers_release(extractor->workers);
    fab_pool_unref(extractor->surveys);
    fab_pool_unref(extractor->blocks);
    fab_flat_field_clear(&extractor->field);
    fab_scratch_clear(&extractor->work);
    g_free(extractor);
}

static void place_blocks(FabFeatures *features, const FabTensor *input, gboolean colour,
                         FabScratch *scratch)
{
    gsize floats[FAB_LEVELS], sampled[FAB_LEVELS], total = 0;

    for (int level = 0; level < FAB_LEVELS; level++) {
        const int scale = FAB_LEVEL_SCALE(level), size = FAB_LEVEL_FEATURES(level);
        features->levels[level] =
            fab_tensor_shape(input->width / scale, input->height / scale, size);
        floats[level] = fab_tensor_floats(&features->levels[level]);
        sampled[level] = (gsize)FAB_SAMPLE_CELLS * FAB_SAMPLE_GROUP * size;
        total += floats[level] + sampled[level];
    }
    const FabTensor *coarse = &features->levels[FAB_COARSE];
    float *memory = fab_scratch_floats(scratch, total + (gsize)coarse->width * coarse->height);

    for (int level = 0; level < FAB_LEVELS; level++) {
        fab_tensor_place(&features->levels[level], memory);
        features->sample.blocks[level] = memory + floats[level];
        memory += floats[level] + sampled[level];
    }
    if (colour)
        features->colour = (FabMap){coarse->width, coarse->height, memory};
}

FabFeatures *fab_extractor_run(FabExtractor *extractor, const FabImage *image,
                               const FabExtractorSettings *settings, GError **error)
{
    const int block_size = settings->block_size;

    if (!fab_image_check_size(image->width, image->height, error))
        return NULL;
    if (!fab_block_size_is_valid(block_size)) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT,
                    "the block size is %d, and must be a power of two from %d to %d", block_size,
                    FAB_MIN_BLOCK_SIZE, FAB_MAX_BLOCK_SIZE);
        return NULL;
    }
    FabWorkers *workers = fab_workers_ensure(&extractor->workers, settings->threads);
    FabFeatures *features = g_atomic_rc_box_new0(FabFeatures);
    features->width = image->width;
    features->height = image->height;
    features->model = settings->model ? fab_model_ref(settings->model) : fab_model_builtin();
    features->block_size = block_size;
    features->loans[0] = fab_pool_borrow(extractor->surveys);
    features->verdict = fab_find_cloth(image, settings->region, settings->find_cloth,
                                       &features->cells, &features->loans[0].scratch, workers);
    if (features->verdict != FAB_VERDICT_INSPECTED)
        return features;

    FabCell typical = fab_cells_typical(&features->cells);
    FabTensor input = fab_flat_field(&extractor->field, image, &features->cells, typical, workers);
    features->shade = fab_shade_of(typical);
    fab_shading_sample(&features->shading, image, &features->cells, extractor->field.light,
                       typical.level);
    features->loans[1] = fab_pool_borrow(extractor->blocks);
    place_blocks(features, &input, image->colour != FAB_COLOUR_GREY, &features->loans[1].scratch);
    if (features->colour.values)
        fab_colour_measure(features, image, &extractor->work, workers);
    fab_model_run(features->model, &input, features->levels, &extractor->work, workers);
    fab_features_draw_sample(features, workers);
    fab_features_merge_blocks(features, workers);
    return features;
}
