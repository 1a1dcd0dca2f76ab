/* Separates pictures of one cloth into independent components, and holds them steady on a stream.
 *
 * The inputs are the channels of one image or, given several images, the brightness of each. */
#pragma once

#include "../base/image.h"
#include "ica.h"

G_BEGIN_DECLS

typedef struct {
    FabIcaSettings ica;
    double adaptation; /* how far the solution moves towards each frame's own, from 0 to 1 */
    gboolean frozen;   /* once there is a solution, nothing changes it */
} FabSeparatorSettings;

#define FAB_SEPARATOR_DEFAULTS ((FabSeparatorSettings){fab_ica_defaults(), .adaptation = 0.02})

typedef struct {
    /* In the inputs' pixel values. The kurtoses are those of the frame that it started on. */
    FabIcaSolution solution;
    int best;           /* the component in which a defect should stand out most */
    int wanted;         /* the components that there would be if no input were redundant */
    gboolean blank;     /* this frame is dark or flat: it has no components, and teaches nothing */
    gboolean restarted; /* the solution was found afresh on this frame */
    gboolean unsuited;  /* Infomax has met flat sources: its matrix would wander, so it is held */
} FabSeparation;

/* A sentence on why the components are not what a user would expect; or NULL. Free it. */
FAB_API char *fab_separation_describe_trouble(const FabSeparation *separation);

/* Grey rows to draw on, of the inputs' size. */
typedef struct {
    guint8 *pixels;
    gssize stride;
    FabDepth depth; /* FAB_DEPTH_8 or FAB_DEPTH_16_LE */
} FabIcaCanvas;

/* One caller at a time. */
typedef struct FabSeparator FabSeparator;
FAB_API FabSeparator *fab_separator_new(void);
FAB_API void fab_separator_free(FabSeparator *separator);

/* Forgets the solution. The next starts as `unmixing`, if that is not NULL and has rows. */
FAB_API void fab_separator_reset(FabSeparator *separator, const FabIcaMatrix *unmixing);

/* Takes the next frame. The result belongs to the separator. Fails if the images differ in size
 * or do not suit the matrix given to fab_separator_reset(). */
FAB_API const FabSeparation *fab_separator_update(FabSeparator *separator, const FabImage *images,
                                                  int count, const FabSeparatorSettings *settings,
                                                  GError **error);

/* Of a component in the last frame, defects included. */
FAB_API double fab_separator_kurtosis(const FabSeparator *separator, int component);

/* Draws a component of the last frame, whose images must still be there, about mid-grey. One that
 * does not exist is black, as is a dark frame. A flat frame's own brightness stands for `best`, so
 * that later stages see what is wrong with it. 0 threads means one for each core. */
FAB_API void fab_separator_draw(FabSeparator *separator, int component, const FabIcaCanvas *canvas,
                                int threads);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabSeparator, fab_separator_free)

G_END_DECLS
