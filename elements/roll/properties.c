#include "properties.h"

#include "elements/common/fields.h"

#define FIELD(member) (base + FAB_FIELD(FabTrackerProperties, member))
#define LARGEST_SCALE 1000
#define FARTHEST 1e6

static const GEnumValue directions[] = {
    {FAB_DIRECTION_AUTO, "Found from the pictures", "auto"},
    {FAB_DIRECTION_UP, "Towards the top of the picture", "up"},
    {FAB_DIRECTION_DOWN, "Towards the bottom", "down"},
    {FAB_DIRECTION_LEFT, "Towards the left", "left"},
    {FAB_DIRECTION_RIGHT, "Towards the right", "right"},
    {0},
};

void fab_tracker_properties_install(gpointer klass, guint base)
{
    const FabTrackerSettings defaults = FAB_TRACKER_DEFAULTS;
    const struct {
        guint field;
        const char *name, *blurb;
        double least, most, usual;
    } numbers[] = {
        {FIELD(settings.mm_per_pixel), "mm-per-pixel",
         "Millimetres of cloth in a pixel (0 = unknown: sizes in pixels, and no grade)", 0,
         LARGEST_SCALE, 0},
        {FIELD(settings.mm_per_row), "mm-per-row",
         "Millimetres of travel for each row of a line-scan camera (0 = as mm-per-pixel)", 0,
         LARGEST_SCALE, 0},
        {FIELD(settings.camera_offset), "camera-offset",
         "Millimetres from the web's left edge to the frame's, for cameras side by side", -FARTHEST,
         FARTHEST, 0},
        {FIELD(settings.camera_lead), "camera-lead",
         "Millimetres by which this camera is upstream of the others", -FARTHEST, FARTHEST, 0},
        {FIELD(settings.hole_brightness), "hole-brightness",
         "A hole is at least this many times as bright as the cloth, or nearly black. Under 1, it "
         "is at most so bright (0 = nothing is a hole)",
         0, 1000, defaults.hole_brightness},
        {FIELD(settings.alarm_score), "alarm-score",
         "Score at which a defect of any size is severe (0 = only four points are)", 0, G_MAXFLOAT,
         defaults.alarm_score},
        {FIELD(settings.alarm_length), "alarm-length",
         "Millimetres, or pixels without a scale, at which a defect is running (0 = no alarm)", 0,
         G_MAXFLOAT, defaults.alarm_length},
        {FIELD(settings.width_tolerance), "width-tolerance",
         "Per cent by which cloth may be narrower than the recipe's, or than the roll's start", 0,
         100, defaults.width_tolerance},
        {FIELD(settings.least_width), "least-width",
         "Millimetres, or pixels without a scale, under which cloth is narrow (0 = by "
         "width-tolerance)",
         0, FARTHEST, 0},
        {FIELD(settings.shade_tolerance), "shade-tolerance",
         "Delta E by which shade may change from side to side and from end to end (0 = any)", 0,
         100, defaults.shade_tolerance},
        {FIELD(encoder), "encoder-position",
         "The cloth's position in millimetres, as the next frame is to have it (-1 = no encoder)",
         FAB_NO_ENCODER, 1e11, FAB_NO_ENCODER},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        fab_install_field(klass, numbers[i].field,
                          g_param_spec_double(numbers[i].name, numbers[i].name, numbers[i].blurb,
                                              numbers[i].least, numbers[i].most, numbers[i].usual,
                                              FAB_PARAM_LIVE));

    FAB_PROPERTY(
        settings.alarm_repeats, int, "alarm-repeats",
        "Evenly spaced defects in one lane that make a repeating defect (under 3 = no alarm)", 0,
        32, defaults.alarm_repeats, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.line_scan, boolean, "line-scan",
                 "Each frame's rows carry on from the last frame's", FALSE, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.free_seams, boolean, "free-seams", "A seam costs no points", FALSE,
                 FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.direction, enum, "direction",
                 "The way that cloth moves in an area camera's picture",
                 g_enum_register_static("FabDirection", directions), FAB_DIRECTION_AUTO,
                 FAB_PARAM_LIVE);
    FAB_PROPERTY(roll, string, "roll", "The roll's name. Changing it starts the next roll", NULL,
                 FAB_PARAM_LIVE);
}
