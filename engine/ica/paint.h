/* The loop over pixels behind fab_brush_paint(). */
#pragma once

#include "../base/cpu.h"
#include "brush.h"

typedef struct {
    void (*paint_rows)(const FabMixture *mixture, const FabBrush *brush, const FabIcaCanvas *canvas,
                       int top, int bottom);
} FabPaint;

FAB_CPU_DECLARE(FabPaint, fab_paint);
