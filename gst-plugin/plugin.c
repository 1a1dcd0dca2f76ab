/* Registers the elements, each with its debug category. */
#include "elements/elements.h"

#define PACKAGE "fabricinspect"

static const struct {
    const char *name, *category;
    GType (*get_type)(void);
} elements[] = {
    {"mcnnfeatures", "fabricfeatures", fab_mcnn_features_get_type},
    {"lrdsaliency", "fabricsaliency", fab_lrd_saliency_get_type},
    {"optthreshold", "fabricthreshold", fab_opt_threshold_get_type},
    {"defecttracker", "fabrictracker", fab_defect_tracker_get_type},
    {"defectlog", "fabriclog", fab_defect_log_get_type},
    {"defectoverlay", "fabricoverlay", fab_defect_overlay_get_type},
    {"fabricinspect", "fabricinspect", fab_inspect_get_type},
    {"fabrictestsrc", "fabrictestsrc", fab_test_src_get_type},
    {"icaseparate", "fabricica", fab_ica_separate_get_type},
};

static gboolean plugin_init(GstPlugin *plugin)
{
    for (gsize i = 0; i < G_N_ELEMENTS(elements); i++) {
        GstDebugCategory *category = NULL;
        GST_DEBUG_CATEGORY_INIT(category, elements[i].category, 0, elements[i].name);
        g_type_set_qdata(elements[i].get_type(), FAB_CATEGORY_QUARK, category);
        if (!gst_element_register(plugin, elements[i].name, GST_RANK_NONE, elements[i].get_type()))
            return FALSE;
    }
    return TRUE;
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, fabricinspect,
                  "Finds defects in cloth on live cameras", plugin_init, FAB_VERSION, "LGPL",
                  PACKAGE, "Unknown package origin")
