#include "scenario.h"

#include "elements/common/fields.h"

#define FIELD(member) (field + FAB_FIELD(FabScenario, member))
#define MAX_FRAMES 1000000

static void install_cloth(gpointer klass, guint field)
{
    static const GEnumValue weaves[] = {
        {FAB_WEAVE_ANY, "Chosen by the seed", "any"},
        {FAB_WEAVE_PLAIN, "Plain weave", "plain"},
        {FAB_WEAVE_TWILL, "Twill", "twill"},
        {FAB_WEAVE_KNIT, "Knitted", "knit"},
        {FAB_WEAVE_PATTERNED, "Patterned", "patterned"},
        {FAB_WEAVE_FELT, "Felt, with no yarns", "felt"},
        {0},
    };
    static const GEnumValue designs[] = {
        {FAB_DESIGN_NONE, "One shade", "none"},
        {FAB_DESIGN_STRIPES, "Stripes", "stripes"},
        {FAB_DESIGN_CHECKS, "Checks", "checks"},
        {FAB_DESIGN_PRINT, "A print", "print"},
        {0},
    };
    const FabSimulatorSettings cloth = FAB_SCENARIO_DEFAULTS.cloth;

    FAB_PROPERTY(cloth.seed, uint, "seed", "Chooses the cloth, the camera and the random flaws", 0,
                 G_MAXUINT32, cloth.seed, FAB_PARAM_READY);
    FAB_PROPERTY(cloth.weave, enum, "weave", "The kind of cloth",
                 g_enum_register_static("FabWeave", weaves), cloth.weave, FAB_PARAM_READY);
    FAB_PROPERTY(cloth.design, enum, "design", "What is dyed over the weave",
                 g_enum_register_static("FabDesign", designs), cloth.design, FAB_PARAM_READY);
    FAB_PROPERTY(cloth.yarn_size, double, "yarn-size",
                 "Pixels from one yarn to the next (0 = chosen by the seed)", 0, 100,
                 cloth.yarn_size, FAB_PARAM_READY);
    FAB_PROPERTY(cloth.flaw_spacing, int, "flaw-spacing",
                 "Mean rows from one random flaw to the next (0 = none)", 0, G_MAXINT / 2,
                 cloth.flaw_spacing, FAB_PARAM_READY);
    FAB_PROPERTY(cloth.margin, int, "margin",
                 "Pixels of background beside each wandering selvedge (0 = cloth fills the frame)",
                 0, FAB_MAX_SIDE, cloth.margin, FAB_PARAM_READY);
    FAB_PROPERTY(cloth.belt, boolean, "belt",
                 "The margins show a scuffed belt in place of a dark table, and one selvedge has a "
                 "bright thread",
                 cloth.belt, FAB_PARAM_READY);
    FAB_PROPERTY(cloth.light_drift, double, "light-drift",
                 "How far the light wanders, as a share of it", 0, 1, cloth.light_drift,
                 FAB_PARAM_READY);
}

void fab_scenario_install(gpointer klass, guint field)
{
    const FabTransportSettings transport = FAB_SCENARIO_DEFAULTS.transport;

    install_cloth(klass, field);
    FAB_PROPERTY(length, int64, "length",
                 "The stream ends with the frame that completes this many rows (0 = never)", 0,
                 G_MAXINT64, 0, FAB_PARAM_LIVE);
    FAB_PROPERTY(transport.line_scan, boolean, "line-scan",
                 "Frames abut, and have no frame rate, as from a camera that an encoder triggers",
                 transport.line_scan, FAB_PARAM_READY);
    FAB_PROPERTY(transport.speed, double, "speed",
                 "Rows by which the cloth moves up in each frame of an area camera", 0,
                 FAB_MAX_SIDE, transport.speed, FAB_PARAM_LIVE);
    FAB_PROPERTY(transport.speed_variation, double, "speed-variation",
                 "How far the speed swings either way, as a share of it", 0, 1,
                 transport.speed_variation, FAB_PARAM_LIVE);
    FAB_PROPERTY(transport.stop_every, int, "stop-every",
                 "The line stops after each run of this many frames (0 = never)", 0, MAX_FRAMES,
                 transport.stop_every, FAB_PARAM_LIVE);
    FAB_PROPERTY(transport.stop_frames, int, "stop-frames",
                 "How long a stop lasts, in frame periods", 1, MAX_FRAMES, transport.stop_frames,
                 FAB_PARAM_LIVE);
    FAB_PROPERTY(transport.drop_every, int, "drop-every",
                 "Frames are lost after each run of this many (0 = never)", 0, MAX_FRAMES,
                 transport.drop_every, FAB_PARAM_LIVE);
    FAB_PROPERTY(transport.drop_frames, int, "drop-frames", "How many frames are lost each time", 1,
                 MAX_FRAMES, transport.drop_frames, FAB_PARAM_LIVE);
}
