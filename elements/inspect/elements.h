/* The types of the elements that the fabricinspect bin is made of. */
#pragma once

#include <gst/video/gstvideofilter.h>

#include "analyser.h"

G_DECLARE_FINAL_TYPE(FabMcnnFeatures, fab_mcnn_features, FAB, MCNN_FEATURES, FabAnalyser)
G_DECLARE_FINAL_TYPE(FabLrdSaliency, fab_lrd_saliency, FAB, LRD_SALIENCY, FabAnalyser)
G_DECLARE_FINAL_TYPE(FabOptThreshold, fab_opt_threshold, FAB, OPT_THRESHOLD, FabAnalyser)
G_DECLARE_FINAL_TYPE(FabDefectLog, fab_defect_log, FAB, DEFECT_LOG, FabAnalyser)
G_DECLARE_FINAL_TYPE(FabDefectOverlay, fab_defect_overlay, FAB, DEFECT_OVERLAY, GstVideoFilter)
