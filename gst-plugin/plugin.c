/* Registers the elements that elements/meson.build lists in FAB_ELEMENTS. */
#include <gst/gst.h>

#define PACKAGE "fabricinspect"

#define ELEMENT(name) GST_ELEMENT_REGISTER_DECLARE(name)
FAB_ELEMENTS
#undef ELEMENT

static gboolean plugin_init(GstPlugin *plugin)
{
    gboolean registered = TRUE;
#define ELEMENT(name) registered &= GST_ELEMENT_REGISTER(name, plugin);
    FAB_ELEMENTS
#undef ELEMENT
    return registered;
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, fabricinspect,
                  "Finds defects in cloth on live cameras", plugin_init, FAB_VERSION, "LGPL",
                  PACKAGE, "Unknown package origin")
