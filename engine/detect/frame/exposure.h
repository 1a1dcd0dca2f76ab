/* Whether the picture is fit to judge. */
#pragma once

#include "capture.h"
#include "cells.h"
#include "engine/detect/verdict.h"

/* It is enough that some of the cloth is lit and has texture: the rest then shows as a defect. */
FabVerdict fab_judge_exposure(const FabCapture *capture, const FabCells *cells);

/* Refuses a box that shows only the sensor's noise. */
FabVerdict fab_judge_noise(const FabCapture *capture, FabBox box, FabCell typical);
