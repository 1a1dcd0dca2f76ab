/* What the detector must do on every cloth. Each trial runs on several articles, and fails if one
 * does. FABRICINSPECT_TEST_ARTICLES=40 tries more of them. */
#pragma once

#include "rig.h"
#include "suite.h"

enum {
    WIDTH = 384,
    HEIGHT = 256,
    LEARNT_FRAMES = 6,
    FRESH_FRAMES = 6
};

typedef struct {
    int number;
    FabSimulatorSettings cloth;
    Frame *learnt[LEARNT_FRAMES], *fresh[FRESH_FRAMES];
    FabRecipe *recipe; /* from `learnt` */
    double level, contrast;
} Article;

/* A copy of one of the fresh frames, which come round again. */
Frame *article_frame(const Article *article, int number);

/* The gain that darkens this cloth by `least`, and by some times its own contrast. */
double article_gain(const Article *article, double least, double contrasts);

typedef enum {
    WITH_RECIPE = 1,
    WITHOUT_RECIPE = 2,
    EITHER_WAY = 3,
    ON_PLAIN = 4 /* added to one of those: nothing is claimed of cloth with a woven pattern */
} Ways;

typedef struct {
    const char *name;
    gboolean (*passes)(const Article *article, Rig *rig, int variant);
    Ways ways;
    int variant;
} Trial;

#define TRIAL(function, ways, variant) {#function " " #variant, function, ways, variant}

void add_trials(TCase *tests, const Trial *trials, int count);
