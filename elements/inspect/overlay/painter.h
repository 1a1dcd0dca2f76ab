/* Draws a frame's results. It needs no element, so stills are annotated by it too. */
#pragma once

#include "canvas.h"
#include "elements/meta/placement.h"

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
typedef struct FabPainter FabPainter;
FabPainter *fab_painter_new(void);
void fab_painter_free(FabPainter *painter);

void fab_painter_draw(FabPainter *painter, const FabCanvas *canvas, const FabScene *scene,
                      const FabStyle *style);

/* A status line that says why there is nothing to draw. */
void fab_painter_warn(FabPainter *painter, const FabCanvas *canvas, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabPainter, fab_painter_free)
