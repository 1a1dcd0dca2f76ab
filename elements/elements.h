/* The elements' types. GStreamer names an element after its type, less a leading "Gst". */
#pragma once

#include <gst/base/gstpushsrc.h>
#include <gst/video/gstvideofilter.h>

#include "common/analyser.h"
#include "ica/aggregator.h"

G_DECLARE_FINAL_TYPE(GstMcnnFeatures, fab_mcnn_features, FAB, MCNN_FEATURES, FabAnalyser)
G_DECLARE_FINAL_TYPE(GstLrdSaliency, fab_lrd_saliency, FAB, LRD_SALIENCY, FabAnalyser)
G_DECLARE_FINAL_TYPE(GstOptThreshold, fab_opt_threshold, FAB, OPT_THRESHOLD, FabAnalyser)
G_DECLARE_FINAL_TYPE(GstDefectTracker, fab_defect_tracker, FAB, DEFECT_TRACKER, FabAnalyser)
G_DECLARE_FINAL_TYPE(GstDefectLog, fab_defect_log, FAB, DEFECT_LOG, FabAnalyser)
G_DECLARE_FINAL_TYPE(GstDefectOverlay, fab_defect_overlay, FAB, DEFECT_OVERLAY, GstVideoFilter)
G_DECLARE_FINAL_TYPE(GstFabricInspect, fab_inspect, FAB, INSPECT, GstBin)
G_DECLARE_FINAL_TYPE(GstFabricTestSrc, fab_test_src, FAB, TEST_SRC, GstPushSrc)
G_DECLARE_FINAL_TYPE(GstIcaSeparate, fab_ica_separate, FAB, ICA_SEPARATE, FabAggregator)
