/* An endless roll of procedural cloth with known flaws, under a simulated camera. x runs across
 * the roll and y along it, in pixels. The same settings always give the same roll. */
#pragma once

#include "../base/image.h"

G_BEGIN_DECLS

typedef enum {
    FAB_WEAVE_ANY, /* chosen by the seed */
    FAB_WEAVE_PLAIN,
    FAB_WEAVE_TWILL,
    FAB_WEAVE_KNIT,
    FAB_WEAVE_PATTERNED,
    FAB_WEAVE_FELT,
} FabWeave;

typedef enum {
    FAB_DESIGN_NONE,
    FAB_DESIGN_STRIPES,
    FAB_DESIGN_CHECKS,
    FAB_DESIGN_PRINT,
} FabDesign;

typedef enum {
    FAB_FLAW_SPOT,
    FAB_FLAW_STAIN,
    FAB_FLAW_HOLE,
    FAB_FLAW_WARP, /* a line along the roll, such as a broken end */
    FAB_FLAW_WEFT, /* a line or bar across it */
} FabFlawKind;

typedef struct {
    FabFlawKind kind;
    gint64 y; /* the box that the flaw fills */
    int x, width, height;
} FabFlaw;

typedef struct {
    guint32 seed;
    int width, height; /* of a frame */
    FabWeave weave;
    double yarn_size;   /* pixels; 0: chosen by the seed */
    int flaw_spacing;   /* mean rows from one random flaw to the next; 0: none */
    int margin;         /* pixels of background beside each wandering selvedge; 0: none */
    double light_drift; /* how far the light wanders from frame to frame, as a share of it */
    FabDesign design;   /* dyed over the weave, with a repeat of 24 to 240 pixels */
    gboolean belt; /* the background is a scuffed grey belt, and a selvedge has a bright thread */
} FabSimulatorSettings;

/* One caller at a time. */
typedef struct FabSimulator FabSimulator;
FAB_API FabSimulator *fab_simulator_new(const FabSimulatorSettings *settings);
FAB_API void fab_simulator_free(FabSimulator *simulator);

/* Adds a flaw, plain to the eye, to the random ones. */
FAB_API void fab_simulator_plant(FabSimulator *simulator, const FabFlaw *flaw);

/* The FabFlaws that reach into `rows` rows from `y`. */
FAB_API GArray *fab_simulator_flaws(FabSimulator *simulator, gint64 y, gint64 rows);

/* The 8-bit grey frame whose top row is the roll's row `y`. `frame` sets the noise and the light.
 * Rows shared with the last frame are not woven again. */
FAB_API void fab_simulator_render(FabSimulator *simulator, gint64 y, guint64 frame, guint8 *pixels,
                                  gssize stride);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabSimulator, fab_simulator_free)

G_END_DECLS
