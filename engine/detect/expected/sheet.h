/* A picture of cloth in the form in which it is remembered, matched and compared: small, free of
 * vignetting, and in logarithms, so that a change of exposure is a constant. */
#pragma once

#include "engine/detect/frame/light.h"
#include "engine/detect/frame/web.h"

enum {
    FAB_PLANE_SHADE,   /* brightness, against the sheet's level */
    FAB_PLANE_TEXTURE, /* contrast within the block */
    FAB_PLANE_BLUE,    /* chromas as shares of the brightness, with no logarithm */
    FAB_PLANE_RED,
    FAB_PLANES,
    FAB_GREY_PLANES = FAB_PLANE_BLUE
};

/* Off the cloth, each map repeats the nearest value on it. So no background is ever expected. */
typedef struct {
    int width, height; /* blocks */
    int plane_count;
    FabMap planes[FAB_PLANES];
    FabMap inset; /* as the cloth's */
    FabMap fine;  /* the shade at twice the size */
} FabSheet;

/* Its maps lie one after another in `scratch`, from the first plane to the fine one. */
FabSheet fab_sheet_in(FabScratch *scratch, int width, int height, int plane_count);
gsize fab_sheet_floats(const FabSheet *sheet);

/* What a sheet is made from. Its level is the cloth's typical one. */
typedef struct {
    const FabCapture *capture;
    const FabWeb *cloth;
    FabBowl bowl;
} FabView;

FabSheet fab_sheet_of(const FabView *view, FabScratch *scratch, FabScratch *work,
                      FabWorkers *workers);

/* A copy that owns its memory, of no more than the first `most_blocks`, with `shade` taken off.
 * It is rounded as a recipe's file holds it. */
FabSheet *fab_sheet_keep(const FabSheet *sheet, float shade, gsize most_blocks);
FabSheet *fab_sheet_new(int width, int height, int plane_count);
FabSheet *fab_sheet_ref(FabSheet *sheet);
void fab_sheet_unref(FabSheet *sheet);

/* A kept value is a whole number of these, and fits 16 bits. */
#define FAB_SHEET_STEP (1 / 4096.0F)

typedef struct {
    /* Row y of every plane, and two of the fine map. */
    void (*make)(const FabView *view, const FabSheet *sheet, int y);
} FabSheetRows;

FAB_CPU_DECLARE(FabSheetRows, fab_sheet_rows);
