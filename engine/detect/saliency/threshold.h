/* The one threshold, for stills and streams alike. */
#pragma once

#include "engine/detect/expected/difference.h"

/* In saliency, on even cloth of which nothing is known. */
#define FAB_DEFAULT_THRESHOLD 9.0F

/* What can make a defect: each of the differences, and the network's sparse part. Each has a limit,
 * which scores 1. The network's is the threshold, and the others are brought to its scale. */
enum {
    FAB_MEASURE_NETWORK = FAB_DIFFERENCES,
    FAB_MEASURES
};

/* The logarithms of clean frames' peaks. Frames that overlap weigh less than 1. */
typedef struct {
    float weight, sum, squares;
} FabEvidence;

void fab_evidence_add(FabEvidence *evidence, float peak, float weight);

/* What few clean frames will pass. With little evidence, the logarithms are taken to have
 * `usual_deviation`. */
float fab_evidence_limit(const FabEvidence *evidence, float usual_deviation);

/* The logarithm of that limit over the mean, by the evidence alone; 0 with none. */
float fab_evidence_slack(const FabEvidence *evidence);

/* From that measure's evidence. docs/recipes.md says how often clean frames pass it. */
float fab_limit_learnt(int measure, const FabEvidence *evidence);

/* With no clean cloth to go by: the limit that suits the unevenness of this map. Marks raise it
 * only a little, however many, while they leave half the cloth sound. */
float fab_limit_guess(int measure, const FabMap *map, gboolean matched);

/* Brings a limit within those that can be guessed. However uneven the cloth, what is over the
 * highest is reported. */
float fab_limit_bound(int measure, float limit);

/* The map's peak, but for the rows and columns along which something runs. */
float fab_passing_peak(const FabMap *map);
