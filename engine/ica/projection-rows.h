/* The loop over pixels behind fab_projection_draw(). */
#pragma once

#include "engine/base/cpu.h"
#include "projection.h"

typedef struct {
    void (*draw)(const FabMixture *mixture, const FabProjection *projection,
                 const FabIcaCanvas *canvas, int top, int bottom);
} FabProjectionRows;

FAB_CPU_DECLARE(FabProjectionRows, fab_projection_rows);
