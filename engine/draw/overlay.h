/* Draws a frame's results. */
#pragma once

#include "canvas.h"
#include "engine/detect/segmenter.h"
#include "placement.h"

typedef struct {
    gboolean boxes, outlines, scores, heat_map, mask, status;
} FabStyle;

#define FAB_STYLE_DEFAULTS                                                                         \
    ((FabStyle){.boxes = TRUE, .outlines = TRUE, .scores = TRUE, .status = TRUE})

typedef struct {
    const FabFindings *findings;
    const FabSaliency *saliency;   /* for the heat map; or NULL */
    const FabPlacement *placement; /* NULL: the canvas is the analysed frame */
    const char *title;             /* opens the status line; or NULL */
} FabScene;

/* Holds working memory. One caller at a time. */
typedef struct FabOverlay FabOverlay;
FAB_API FabOverlay *fab_overlay_new(void);
FAB_API void fab_overlay_free(FabOverlay *overlay);

FAB_API void fab_overlay_draw(FabOverlay *overlay, const FabCanvas *canvas, const FabScene *scene,
                              const FabStyle *style);

/* A status line that says why there is nothing to draw. */
FAB_API void fab_overlay_warn(FabOverlay *overlay, const FabCanvas *canvas, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabOverlay, fab_overlay_free)
