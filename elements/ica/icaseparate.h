#pragma once

#include "elements/elements.h"
#include "engine/ica/separator.h"

#define FAB_BEST_COMPONENT (-1)

typedef struct {
    FabSeparatorSettings separator;
    int component, threads;
    gboolean side_by_side;
    guint interval;
} FabIcaSeparateSettings;

struct _GstIcaSeparate {
    FabAggregator parent;

    /* Under the object's lock. */
    FabIcaSeparateSettings settings;
    FabIcaMatrix unmixing, given;
    gboolean given_anew, given_badly;
    int chosen;

    FabSeparator *separator;
    guint64 frames;
    char *trouble; /* the warning that stands */
};

void fab_ica_separate_install_properties(GstIcaSeparateClass *klass);
void fab_ica_separate_set_defaults(GstIcaSeparate *self);
