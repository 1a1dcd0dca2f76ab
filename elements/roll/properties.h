/* defecttracker's properties. */
#pragma once

#include <gst/gst.h>

#include "engine/roll/tracker.h"

#define FAB_NO_ENCODER (-1)

typedef struct {
    FabTrackerSettings settings;
    double encoder;
    char *roll;
} FabTrackerProperties;

/* `base` is the offset of the element's FabTrackerProperties. */
void fab_tracker_properties_install(gpointer klass, guint base);
