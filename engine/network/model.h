/* A trained network. It never changes, so any number of threads may share it. */
#pragma once

#include "../base/api.h"

G_BEGIN_DECLS

typedef struct FabModel FabModel;

/* A new reference to the model that ships inside the library. */
FAB_API FabModel *fab_model_builtin(void);
FAB_API FabModel *fab_model_load(const char *path, GError **error);
/* Replaces `path` atomically. */
FAB_API gboolean fab_model_save(const FabModel *model, const char *path, GError **error);

FAB_API FabModel *fab_model_ref(FabModel *model);
FAB_API void fab_model_unref(FabModel *model);

/* A digest of the layers and weights: equal models have equal ids. */
FAB_API const char *fab_model_id(const FabModel *model);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabModel, fab_model_unref)

G_END_DECLS
