/* Holds each frame's width and shade against the article's, and lists the places that are too
 * narrow or cannot be vouched for. */
#pragma once

#include "bars.h"

#define FAB_FIRST_GAUGES 5
#define FAB_NARROW "narrow"

typedef struct {
    FabPatch patch; /* in pixels */
    const char *cause;
} FabPlace;

/* Starts as zeros. */
typedef struct {
    /* Of the last frame. */
    int count;
    FabPlace places[FAB_MAX_DOUBTS + 5];
    gboolean measured;
    double width, least_width; /* pixels, or NAN */
    double shades[3];          /* delta E of each third from the article's; darker is negative */
    double across;             /* the greatest between two thirds, likewise */
    gboolean lamp_known;       /* the background shows how bright the lamp is */

    /*< private >*/
    int article;
    double article_length, longest_article;
    int frames; /* of this article, up to FAB_FIRST_GAUGES */
    FabGauge first[FAB_FIRST_GAUGES], known, smoothed;
    double views; /* that `smoothed` stands for */
    double lamp;  /* the logarithm of a slow change that may be the lamp's */
    FabBars bars;
    double front;       /* of the last view */
    double narrow_from; /* where the cloth became narrow */
} FabWatch;

/* For the frame that `course` has just placed. */
void fab_watch_add(FabWatch *watch, const FabCourse *course, const FabFindings *findings,
                   const FabTrackerSettings *settings);

/* Whether a defect is no more than the look of a place that is in doubt. */
gboolean fab_doubt_explains(const FabFindings *findings, const FabDefect *defect);
