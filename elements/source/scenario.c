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

    fab_install_field(klass, FIELD(cloth.seed),
                      g_param_spec_uint("seed", "Seed",
                                        "Chooses the cloth, the camera and the random flaws", 0,
                                        G_MAXUINT32, cloth.seed, FAB_PARAM_READY));
    fab_install_field(klass, FIELD(cloth.weave),
                      g_param_spec_enum("weave", "Weave", "The kind of cloth",
                                        g_enum_register_static("FabWeave", weaves), cloth.weave,
                                        FAB_PARAM_READY));
    fab_install_field(klass, FIELD(cloth.design),
                      g_param_spec_enum("design", "Design", "What is dyed over the weave",
                                        g_enum_register_static("FabDesign", designs), cloth.design,
                                        FAB_PARAM_READY));
    fab_install_field(
        klass, FIELD(cloth.yarn_size),
        g_param_spec_double("yarn-size", "Yarn size",
                            "Pixels from one yarn to the next (0 = chosen by the seed)", 0, 100,
                            cloth.yarn_size, FAB_PARAM_READY));
    fab_install_field(klass, FIELD(cloth.flaw_spacing),
                      g_param_spec_int("flaw-spacing", "Flaw spacing",
                                       "Mean rows from one random flaw to the next (0 = none)", 0,
                                       G_MAXINT / 2, cloth.flaw_spacing, FAB_PARAM_READY));
    fab_install_field(
        klass, FIELD(cloth.margin),
        g_param_spec_int(
            "margin", "Margin",
            "Pixels of background beside each wandering selvedge (0 = cloth fills the frame)", 0,
            FAB_MAX_SIDE, cloth.margin, FAB_PARAM_READY));
    fab_install_field(klass, FIELD(cloth.belt),
                      g_param_spec_boolean("belt", "Belt",
                                           "The margins show a scuffed belt in place of a dark "
                                           "table, and one selvedge has a bright thread",
                                           cloth.belt, FAB_PARAM_READY));
    fab_install_field(klass, FIELD(cloth.light_drift),
                      g_param_spec_double("light-drift", "Light drift",
                                          "How far the light wanders, as a share of it", 0, 1,
                                          cloth.light_drift, FAB_PARAM_READY));
}

void fab_scenario_install(gpointer klass, guint field)
{
    const FabTransportSettings transport = FAB_SCENARIO_DEFAULTS.transport;

    install_cloth(klass, field);
    fab_install_field(
        klass, FIELD(length),
        g_param_spec_int64(
            "length", "Length",
            "The stream ends with the frame that completes this many rows (0 = never)", 0,
            G_MAXINT64, 0, FAB_PARAM_LIVE));
    fab_install_field(
        klass, FIELD(transport.line_scan),
        g_param_spec_boolean(
            "line-scan", "Line scan",
            "Frames abut, and have no frame rate, as from a camera that an encoder triggers",
            transport.line_scan, FAB_PARAM_READY));
    fab_install_field(
        klass, FIELD(transport.speed),
        g_param_spec_double("speed", "Speed",
                            "Rows by which the cloth moves up in each frame of an area camera", 0,
                            FAB_MAX_SIDE, transport.speed, FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(transport.speed_variation),
                      g_param_spec_double("speed-variation", "Speed variation",
                                          "How far the speed swings either way, as a share of it",
                                          0, 1, transport.speed_variation, FAB_PARAM_LIVE));
    fab_install_field(
        klass, FIELD(transport.stop_every),
        g_param_spec_int("stop-every", "Stop every",
                         "The line stops after each run of this many frames (0 = never)", 0,
                         MAX_FRAMES, transport.stop_every, FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(transport.stop_frames),
                      g_param_spec_int("stop-frames", "Frames a stop",
                                       "How long a stop lasts, in frame periods", 1, MAX_FRAMES,
                                       transport.stop_frames, FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(transport.drop_every),
                      g_param_spec_int("drop-every", "Drop every",
                                       "Frames are lost after each run of this many (0 = never)", 0,
                                       MAX_FRAMES, transport.drop_every, FAB_PARAM_LIVE));
    fab_install_field(klass, FIELD(transport.drop_frames),
                      g_param_spec_int("drop-frames", "Frames a drop",
                                       "How many frames are lost each time", 1, MAX_FRAMES,
                                       transport.drop_frames, FAB_PARAM_LIVE));
}
