/* The types of the elements that the fabricinspect bin is made of. GStreamer names an element
 * after its type, less a leading "Gst". */
#pragma once

#include <gst/video/gstvideofilter.h>

#include "analyser.h"

G_DECLARE_FINAL_TYPE(GstMcnnFeatures, fab_mcnn_features, FAB, MCNN_FEATURES, FabAnalyser)
G_DECLARE_FINAL_TYPE(GstLrdSaliency, fab_lrd_saliency, FAB, LRD_SALIENCY, FabAnalyser)
G_DECLARE_FINAL_TYPE(GstOptThreshold, fab_opt_threshold, FAB, OPT_THRESHOLD, FabAnalyser)
G_DECLARE_FINAL_TYPE(GstDefectLog, fab_defect_log, FAB, DEFECT_LOG, FabAnalyser)
G_DECLARE_FINAL_TYPE(GstDefectOverlay, fab_defect_overlay, FAB, DEFECT_OVERLAY, GstVideoFilter)
