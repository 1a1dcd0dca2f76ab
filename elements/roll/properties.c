#include "properties.h"

#include "elements/common/fields.h"

#define FIELD(member) (base + FAB_FIELD(FabTrackerProperties, member))
#define LARGEST_SCALE 1000
#define FARTHEST 1e6

static GType direction_type(void)
{
    static const GEnumValue values[] = {
        {FAB_DIRECTION_AUTO, "Found from the pictures", "auto"},
        {FAB_DIRECTION_UP, "Towards the top of the picture", "up"},
        {FAB_DIRECTION_DOWN, "Towards the bottom", "down"},
        {FAB_DIRECTION_LEFT, "Towards the left", "left"},
        {FAB_DIRECTION_RIGHT, "Towards the right", "right"},
        {0},
    };
    static gsize type;
    if (g_once_init_enter(&type))
        g_once_init_leave(&type, g_enum_register_static("FabDirection", values));
    return type;
}

void fab_tracker_properties_install(gpointer klass, guint base)
{
    const FabTrackerSettings defaults = FAB_TRACKER_DEFAULTS;
    const struct {
        guint field;
        const char *name, *nick, *blurb;
        double least, most, usual;
    } numbers[] = {
        {FIELD(settings.mm_per_pixel), "mm-per-pixel", "Scale",
         "Millimetres of cloth in a pixel (0 = unknown: sizes in pixels, and no grade)", 0,
         LARGEST_SCALE, 0},
        {FIELD(settings.mm_per_row), "mm-per-row", "Scale along",
         "Millimetres of travel for each row of a line-scan camera (0 = as mm-per-pixel)", 0,
         LARGEST_SCALE, 0},
        {FIELD(settings.camera_offset), "camera-offset", "Camera offset",
         "Millimetres from the web's left edge to the frame's, for cameras side by side", -FARTHEST,
         FARTHEST, 0},
        {FIELD(settings.camera_lead), "camera-lead", "Camera lead",
         "Millimetres by which this camera is upstream of the others", -FARTHEST, FARTHEST, 0},
        {FIELD(settings.hole_brightness), "hole-brightness", "Hole brightness",
         "A hole is at least this many times as bright as the cloth, or nearly black. Under 1, it "
         "is at most so bright (0 = nothing is a hole)",
         0, 1000, defaults.hole_brightness},
        {FIELD(settings.alarm_score), "alarm-score", "Alarm score",
         "Score at which a defect of any size is severe (0 = only four points are)", 0, G_MAXFLOAT,
         defaults.alarm_score},
        {FIELD(settings.alarm_length), "alarm-length", "Alarm length",
         "Millimetres, or pixels without a scale, at which a defect is running (0 = no alarm)", 0,
         G_MAXFLOAT, defaults.alarm_length},
        {FIELD(settings.width_tolerance), "width-tolerance", "Width tolerance",
         "Per cent by which cloth may be narrower than the recipe's, or than the roll's start", 0,
         100, defaults.width_tolerance},
        {FIELD(settings.least_width), "least-width", "Least width",
         "Millimetres, or pixels without a scale, under which cloth is narrow (0 = by "
         "width-tolerance)",
         0, FARTHEST, 0},
        {FIELD(settings.shade_tolerance), "shade-tolerance", "Shade tolerance",
         "Delta E by which shade may change from side to side and from end to end (0 = any)", 0,
         100, defaults.shade_tolerance},
        {FIELD(encoder), "encoder-position", "Encoder position",
         "The cloth's position in millimetres, as the next frame is to have it (-1 = no encoder)",
         FAB_NO_ENCODER, 1e11, FAB_NO_ENCODER},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        fab_install_field(klass, numbers[i].field,
                          g_param_spec_double(numbers[i].name, numbers[i].nick, numbers[i].blurb,
                                              numbers[i].least, numbers[i].most, numbers[i].usual,
                                              FAB_PARAM_LIVE));

    fab_install_field(klass, FIELD(settings.alarm_repeats),
                      g_param_spec_int("alarm-repeats", "Alarm repeats",
                                       "Evenly spaced defects in one lane that make a repeating "
                                       "defect (under 3 = no alarm)",
                                       0, 32, defaults.alarm_repeats, FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(settings.line_scan),
                      g_param_spec_boolean("line-scan", "Line scan",
                                           "Each frame's rows carry on from the last frame's",
                                           FALSE, FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(settings.free_seams),
                      g_param_spec_boolean("free-seams", "Free seams", "A seam costs no points",
                                           FALSE, FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(settings.direction),
                      g_param_spec_enum("direction", "Direction",
                                        "The way that cloth moves in an area camera's picture",
                                        direction_type(), FAB_DIRECTION_AUTO, FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(roll),
                      g_param_spec_string("roll", "Roll",
                                          "The roll's name. Changing it starts the next roll", NULL,
                                          FAB_PARAM_LIVE));
}
