#include "inspector.h"

struct FabInspector {
    FabExtractor *extractor;
    FabDecomposer *decomposer;
    FabSegmenter *segmenter;
};

FabInspector *fab_inspector_new(void)
{
    const FabInspector stages = {fab_extractor_new(), fab_decomposer_new(), fab_segmenter_new()};
    return g_memdup2(&stages, sizeof stages);
}

void fab_inspector_free(FabInspector *inspector)
{
    if (!inspector)
        return;
    fab_extractor_free(inspector->extractor);
    fab_decomposer_free(inspector->decomposer);
    fab_segmenter_free(inspector->segmenter);
    g_free(inspector);
}

FabFeatures *fab_inspector_extract(FabInspector *inspector, const FabImage *image,
                                   const FabInspectorSettings *settings, GError **error)
{
    FabExtractorSettings extractor = settings->extractor;

    extractor.recipe = settings->recipe;
    extractor.history = settings->stream;
    extractor.threads = settings->threads;
    return fab_extractor_run(inspector->extractor, image, &extractor, error);
}

FabFindings *fab_inspector_run(FabInspector *inspector, const FabImage *image,
                               const FabInspectorSettings *settings, FabSaliency **saliency,
                               GError **error)
{
    FabDecomposerSettings decomposer = settings->decomposer;

    decomposer.recipe = settings->recipe;
    decomposer.history = settings->stream;
    decomposer.threads = settings->threads;
    g_autoptr(FabFeatures) features = fab_inspector_extract(inspector, image, settings, error);
    g_autoptr(FabSaliency) map =
        features ? fab_decomposer_run(inspector->decomposer, features, &decomposer, error) : NULL;
    if (!map)
        return NULL;
    if (saliency)
        *saliency = fab_saliency_ref(map);
    return fab_segmenter_run(inspector->segmenter, map, image, &settings->segmenter);
}
