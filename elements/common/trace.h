/* Tells the log which of an element's settings are not at their defaults, so that a grade can be
 * traced to them. */
#pragma once

#include <gst/gst.h>

#include "engine/base/json.h"

/* Whether a property bears on the results, and holds for longer than a frame. */
gboolean fab_property_is_traced(GObject *element, const GParamSpec *property);

/* An object with a member for each: null for one at its default. Files go by their names alone,
 * since reports are sent to customers. */
json_t *fab_trace_settings(GObject *element);

/* Takes `settings`. */
GstEvent *fab_event_new_settings(json_t *settings);

/* If it is such an event, brings `all` up to date. Returns whether that changed it. */
gboolean fab_event_update_settings(GstEvent *event, json_t *all);
