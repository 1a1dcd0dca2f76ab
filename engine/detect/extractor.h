/* Stage 1: finds the cloth, forms the picture that sound cloth would give, and runs the network on
 * what is left when that is divided out. */
#pragma once

#include "../base/image.h"
#include "recipe.h"

G_BEGIN_DECLS

#define FAB_MIN_BLOCK_SIZE 4
#define FAB_MAX_BLOCK_SIZE 64

typedef struct {
    FabModel *model;     /* NULL: the built-in one */
    int block_size;      /* pixels; a power of two from FAB_MIN_BLOCK_SIZE to FAB_MAX_BLOCK_SIZE */
    FabBox region;       /* what to inspect; a width or height of 0 runs to the frame's edge */
    gboolean find_cloth; /* FALSE: everything in the region is cloth */
    int threads;         /* 0: one for each core */
    /* What the decomposer will be given. A recipe brings its own model and block size. */
    FabRecipe *recipe;
    gboolean history;
} FabExtractorSettings;

#define FAB_EXTRACTOR_DEFAULTS                                                                     \
    ((FabExtractorSettings){.block_size = FAB_MIN_BLOCK_SIZE, .find_cloth = TRUE})

/* One frame's block features. They never change, may outlive the extractor, and may be read and
 * released on any thread. They are large, and their memory is reused once released. */
typedef struct FabFeatures FabFeatures;
FAB_API FabFeatures *fab_features_ref(FabFeatures *features);
FAB_API void fab_features_unref(FabFeatures *features);

/* Holds threads and working memory. With `history` and no recipe, it also remembers the pattern of
 * a stream's first frames. One caller at a time. */
typedef struct FabExtractor FabExtractor;
FAB_API FabExtractor *fab_extractor_new(void);
FAB_API void fab_extractor_free(FabExtractor *extractor);

/* Forgets the stream's past. */
FAB_API void fab_extractor_reset(FabExtractor *extractor);

/* A frame that cannot be judged is no error: its verdict reaches the findings. */
FAB_API FabFeatures *fab_extractor_run(FabExtractor *extractor, const FabImage *image,
                                       const FabExtractorSettings *settings, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabFeatures, fab_features_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabExtractor, fab_extractor_free)

G_END_DECLS
