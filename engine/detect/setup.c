#include "setup.h"

#include "engine/base/numbers.h"
#include "expected/gauge.h"

#define MEMORY 8 /* frames */
#define PATCHES 96
#define RUN 28  /* pixels of a patch */
#define REACH 4 /* and past it */

#define LEAST_SHARPNESS 10 /* of 100: about a blur with a deviation of 2 pixels */
#define MOST_NOISE 1.2e-4F /* in a squared step: 2 of 255 */
#define DARKEST 0.16F      /* of white */
#define CLIPPED 0.98F
#define MOST_CLIPPED 0.005F
#define LEAST_EVEN 0.75F /* the dimmest third, over the brightest */
#define MOST_JITTER 0.02F
#define LEAST_SUCCESSIONS 4
#define LEAST_MARGIN 12 /* pixels */

static void measure_pixels(const FabImage *image, FabBox box, FabSetup *frame)
{
    const float white = (float)((1 << fab_image_bits(image)) - 1), share = 1.0F / (PATCHES * RUN);
    const float clipped =
        (image->colour == FAB_COLOUR_YUV && !image->full_range ? 235 / 255.0F : 1) * CLIPPED *
        white;

    for (int patch = 0; patch < PATCHES; patch++) {
        const int x =
            box.x + fab_sample_index(patch * 37 % PATCHES, PATCHES, box.width - RUN - REACH + 1);
        const int y = box.y + fab_sample_index(patch, PATCHES, box.height - REACH);
        float rows[REACH + 1][RUN + REACH];
        for (int i = 0; i <= REACH; i++)
            fab_image_read_luma(image, x, y + i, RUN + REACH, rows[i]);
        for (int i = 0; i < RUN; i++) {
            frame->level += share * rows[0][i] / white;
            frame->clipped += rows[0][i] >= clipped ? share : 0;
            for (int k = 0; k < 3; k++) {
                frame->steps[0][k] +=
                    share * fab_square((rows[0][i + (1 << k)] - rows[0][i]) / white);
                frame->steps[1][k] += share * fab_square((rows[1 << k][i] - rows[0][i]) / white);
            }
        }
    }
}

static float level_of(const FabGauge *gauge)
{
    return gauge->thirds[0][0].level + gauge->thirds[0][1].level + gauge->thirds[0][2].level;
}

static void add_findings(FabSetup *setup, const FabCondition *condition, gboolean follows)
{
    const float rate = 1.0F / (float)MIN(setup->inspected + 1, MEMORY),
                level = level_of(&condition->gauge);
    gboolean blurred = FALSE;

    for (int i = 0; i < condition->doubt_count; i++)
        blurred |= condition->doubts[i].cause == FAB_DOUBT_BLUR;
    setup->blurred = fab_mix(setup->blurred, (float)blurred, rate);
    setup->bands = condition->flicker.period;
    fab_gauge_blend(&setup->gauge, &condition->gauge, rate);
    /* An edge that has left the view must not linger. */
    for (int side = 0; side < 4; side++)
        setup->gauge.edges[side] *= condition->gauge.edges[side] > 0;
    if (follows && setup->last_level > 0 && level > 0) {
        setup->successions = MIN(setup->successions + 1, 4 * MEMORY);
        setup->jitter = fab_mix(setup->jitter, fabsf(logf(level / setup->last_level)),
                                1.0F / (float)setup->successions);
    }
    setup->last_level = level;
    setup->inspected = MIN(setup->inspected + 1, MEMORY);
}

void fab_setup_add(FabSetup *setup, const FabImage *image, const FabFindings *findings,
                   gboolean follows)
{
    const gboolean inspected = findings->verdict == FAB_VERDICT_INSPECTED;
    const FabBox box = inspected ? findings->cloth : (FabBox){0, 0, image->width, image->height};
    FabSetup frame = {0};

    setup->verdict = findings->verdict;
    if (MIN(box.width, box.height) < RUN + REACH)
        return;
    setup->size[0] = image->width;
    setup->size[1] = image->height;
    setup->frames = MIN(setup->frames + 1, MEMORY);
    const float rate = 1.0F / (float)setup->frames;
    measure_pixels(image, box, &frame);
    setup->level = fab_mix(setup->level, frame.level, rate);
    setup->clipped = fab_mix(setup->clipped, frame.clipped, rate);
    for (int i = 0; i < 6; i++)
        setup->steps[i / 3][i % 3] =
            fab_mix(setup->steps[i / 3][i % 3], frame.steps[i / 3][i % 3], rate);
    if (inspected)
        add_findings(setup, &findings->condition, follows);
}

/* In a blurred picture a step of one pixel is a quarter of a step of four, and in a sharp one
 * nearly as great. Noise adds alike to all steps, and is what they come to at no distance. So does
 * a weave as fine as the pixels, which is why only so much is put down to noise. */
static float sharpness_of(const float steps[3])
{
    const float noise =
        fab_clamp(steps[0] - (steps[1] - steps[0]) / 3, 0, MIN(MOST_NOISE, steps[0]));
    const float far = MAX(MAX(steps[1], steps[2]) - noise, MOST_NOISE);

    return 100 * fab_clamp((sqrtf((steps[0] - noise) / far) - 0.25F) / 0.5F, 0, 1);
}

static FabSetupFinding finding_of(gboolean good, double value, const char *unit, const char *advice)
{
    FabSetupFinding finding = {.state = good ? "good" : "poor", .value = value, .advice = advice};

    g_snprintf(finding.reading, sizeof finding.reading, "%.0f%s", value, unit);
    return finding;
}

static FabSetupFinding unknown(const char *advice)
{
    return (FabSetupFinding){.state = "unknown", .value = NAN, .advice = advice};
}

static FabSetupFinding judge_focus(const FabSetup *setup)
{
    const float across = sharpness_of(setup->steps[0]), down = sharpness_of(setup->steps[1]);
    const float least = MIN(across, down);
    const gboolean good = least >= LEAST_SHARPNESS && setup->blurred < 0.5F;
    const gboolean smeared = MAX(across, down) >= 3 * LEAST_SHARPNESS && least < LEAST_SHARPNESS;

    return finding_of(
        good, least, " of 100",
        good ? "The yarns are sharp. The best focus is where this figure peaks."
        : smeared
            ? "The picture is smeared one way. If the cloth moves that way, shorten the exposure."
            : "The picture is soft. Turn the focus ring until this figure peaks, and clean the "
              "lens.");
}

static FabSetupFinding judge_exposure(const FabSetup *setup)
{
    const gboolean dark = DARKEST > setup->level, burnt = setup->clipped > MOST_CLIPPED;

    return finding_of(
        !dark && !burnt, 100 * setup->level, "% of white",
        burnt  ? "Parts are burnt out to white. Shorten the exposure, or close the aperture."
        : dark ? "The cloth is too dark. Add light, or open the aperture, before raising the gain."
               : "The cloth is bright enough, and nothing is burnt out.");
}

static FabSetupFinding judge_light(const FabSetup *setup)
{
    static const char *const advice[2][3] = {
        {"The left is dim. Check the lamps there.", "The middle is dim. Check the lamps there.",
         "The right is dim. Check the lamps there."},
        {"The top is dim. Aim the lamps at the middle of the view.",
         "The middle is dim. Check the lamps there.",
         "The bottom is dim. Aim the lamps at the middle of the view."}};
    const char *worst = NULL;
    float evenness = 1;

    for (int axis = 0; axis < 2; axis++) {
        const FabTone *thirds = setup->gauge.thirds[axis];
        const float brightest = MAX(MAX(thirds[0].level, thirds[1].level), MAX(thirds[2].level, 1));
        for (int i = 0; i < 3; i++)
            if (thirds[i].level / brightest < evenness) {
                evenness = thirds[i].level / brightest;
                worst = advice[axis][i];
            }
    }
    return finding_of(evenness >= LEAST_EVEN, 100 * evenness, "% even",
                      evenness >= LEAST_EVEN ? "The light is even enough." : worst);
}

static FabSetupFinding judge_flicker(const FabSetup *setup)
{
    const gboolean good = setup->bands == 0 && setup->jitter <= MOST_JITTER;

    if (setup->successions < LEAST_SUCCESSIONS)
        return unknown("That takes a video or a camera.");
    return finding_of(good, 100 * setup->jitter, "% a frame",
                      good ? "The light is steady."
                      : setup->bands > 0
                          ? "The lamp lays bands over the picture. Use a lamp on direct current, "
                            "or expose for whole periods of its flicker."
                          : "The light changes from frame to frame. Switch off automatic exposure "
                            "and gain, and use a lamp on direct current.");
}

double fab_setup_width(const FabSetup *setup)
{
    const float span = fab_gauge_span(&setup->gauge, 0);

    return isnan(span) ? fab_gauge_span(&setup->gauge, 1) : span;
}

static FabSetupFinding judge_edges(const FabSetup *setup)
{
    const float *edges = setup->gauge.edges;
    const double width = fab_setup_width(setup);
    float margin = G_MAXFLOAT;

    for (int side = 0; side < 4; side++)
        if (edges[side] > 0)
            margin =
                MIN(margin, side % 2 ? (float)setup->size[side >> 1] - edges[side] : edges[side]);
    if (margin == G_MAXFLOAT)
        return unknown("Cloth fills the view. Unless other cameras see its edges, step back: they "
                       "are not inspected, and the width is not measured.");
    if (isnan(width))
        return unknown("One edge is in view. Unless another camera sees the other, step back or "
                       "aim at the middle.");
    return finding_of(
        margin >= LEAST_MARGIN, width, " pixels wide",
        margin >= LEAST_MARGIN
            ? "Both edges are in view."
            : "An edge is about to leave the view. Leave room for the cloth to wander.");
}

FabSetupFinding fab_setup_judge(const FabSetup *setup, FabSetupCheck check)
{
    static const struct {
        const char *name;
        FabSetupFinding (*judge)(const FabSetup *setup);
    } checks[] = {{"focus", judge_focus},
                  {"exposure", judge_exposure},
                  {"light", judge_light},
                  {"flicker", judge_flicker},
                  {"edges", judge_edges}};
    const gboolean seen = setup->frames > 0 &&
                          (check == FAB_SETUP_EXPOSURE || setup->verdict == FAB_VERDICT_INSPECTED);
    FabSetupFinding finding =
        seen ? checks[check].judge(setup) : unknown("No cloth can be made out yet.");

    finding.name = checks[check].name;
    return finding;
}
