#pragma once

#include "elements/inspect/analyser.h"

#define FAB_TYPE_DEFECT_TRACKER (fab_defect_tracker_get_type())
G_DECLARE_FINAL_TYPE(GstDefectTracker, fab_defect_tracker, FAB, DEFECT_TRACKER, FabAnalyser)
GST_ELEMENT_REGISTER_DECLARE(defecttracker);
