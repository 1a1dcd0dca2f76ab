#include "loss.h"

#include "engine/base/numbers.h"
#include "engine/detect/map.h"
#include "engine/network/resample.h"
#include "residual.h"

#define SIDE FAB_CROP_BLOCKS
#define AREA FAB_CROP_AREA

/* The odds of a defect are (saliency / THRESHOLD) ^ SLOPE. Sound cloth has saliency about 1. */
#define THRESHOLD 4.5F
#define SLOPE 3.0F
#define SALIENCY_FLOOR 0.01F

/* One high block is enough to find a defect, or to raise a false alarm. So each class has a term
 * for its mean and one for its highest blocks. */
typedef struct {
    float sign, mean_weight, peak_weight;
    int peaks;
} Class;

static const Class sound_class = {1, 2.5F, 0.8F, 8};
static const Class defect_class = {-1, 0.65F, 0.45F, 3}; /* for each defect, however small */

#define PRIOR_WEIGHT 1.0F
#define PRIOR_DEFECT_WEIGHT 2.0F

struct FabLoss {
    FabLabels labels[FAB_PAIR];
    FabResidual residuals[FAB_LEVELS];
    float fused[AREA], saliency[AREA], slopes[FAB_LEVELS][FAB_PAIR_AREA];
    FabScratch scratch;
};

FabLoss *fab_loss_new(void)
{
    return g_new0(FabLoss, 1);
}

void fab_loss_free(FabLoss *loss)
{
    fab_scratch_clear(&loss->scratch);
    for (int i = 0; i < FAB_PAIR; i++)
        fab_regions_clear(&loss->labels[i].regions);
    g_free(loss);
}

/* The cross-entropy of a logit whose class is 0, and its slope. */
static float softplus(float logit, float *slope)
{
    float small = expf(-fabsf(logit));
    *slope = (logit > 0 ? 1 : small) / (1 + small);
    return MAX(logit, 0) + logf(1 + small);
}

/* The mean of a fine map over a block of the given level. */
static float pooled(const float *map, int level, int block)
{
    const float *at = map + block / (SIDE / 2) * 2 * SIDE + block % (SIDE / 2) * 2;
    return level == FAB_FINE ? map[block] : (at[0] + at[1] + at[SIDE] + at[SIDE + 1]) / 4;
}

/* A residual holds the first crop's blocks, and then the second's. */
static int blocks_of(int level)
{
    return AREA >> 2 * level;
}

static void measure_level(FabLoss *loss, int level, const FabJudged pair[FAB_PAIR])
{
    FabResidual *residual = &loss->residuals[level];
    const int blocks = blocks_of(level), size = FAB_LEVEL_FEATURES(level), side = SIDE >> level;
    float total = 0;

    residual->count = FAB_PAIR * blocks;
    residual->size = size;
    for (int y = 0; y < FAB_PAIR * side; y++)
        memcpy(residual->features + y * side * size,
               fab_tensor_at(pair[y / side].features[level], 0, y % side),
               sizeof(float) * side * size);
    for (int i = 0; i < residual->count; i++)
        total += residual->weights[i] = pooled(loss->labels[i / blocks].weights, level, i % blocks);
    for (int i = 0; i < residual->count; i++)
        residual->weights[i] /= total;
    fab_residual_forward(residual, &loss->scratch);
    for (int i = 0; i < residual->count; i++)
        if (residual->weights[i] == 0)
            residual->distances[i] = 0;
}

/* Sets `slopes` for the blocks with one label. */
static double class_loss(const FabLoss *loss, const FabLabels *labels, int label, float *slopes)
{
    const Class *class = label == FAB_LABEL_SOUND ? &sound_class : &defect_class;
    float values[AREA];
    double total = 0;
    int count = 0;

    for (int i = 0; i < AREA; i++)
        if (labels->labels[i] == label)
            values[count++] = loss->saliency[i];
    if (count == 0)
        return 0;
    int peaks = MIN(class->peaks, count);
    float peak = fab_quantile_in_place(values, count, (count - peaks + 0.5F) / count);

    for (int i = 0; i < AREA; i++) {
        if (labels->labels[i] != label)
            continue;
        float weight = class->mean_weight / count, saliency = loss->saliency[i] + SALIENCY_FLOOR;
        float slope = 0;
        if (loss->saliency[i] >= peak)
            weight += class->peak_weight / peaks;
        total += weight * softplus(class->sign * SLOPE * logf(saliency / THRESHOLD), &slope);
        slopes[i] = weight * slope * class->sign * SLOPE / saliency;
    }
    return total;
}

static double saliency_loss(FabLoss *loss, int crop)
{
    const int first[FAB_LEVELS] = {crop * blocks_of(FAB_FINE), crop * blocks_of(FAB_COARSE)};
    const FabMapRows *rows = FAB_CPU_PICK(fab_map_rows);
    const FabMap fine = {SIDE, SIDE, loss->residuals[FAB_FINE].distances + first[FAB_FINE]};
    const FabMap coarse = {SIDE / 2, SIDE / 2,
                           loss->residuals[FAB_COARSE].distances + first[FAB_COARSE]};
    const FabMap fused = {SIDE, SIDE, loss->fused};

    for (int y = 0; y < SIDE; y++)
        rows->fuse(&fine, &coarse, y, fab_map_row(&fused, y));
    for (int y = 0; y < SIDE; y++)
        rows->smooth(&fused, y, loss->saliency + y * SIDE);

    memset(loss->fused, 0, sizeof loss->fused);
    double total = 0;
    for (int label = FAB_LABEL_SOUND; label <= loss->labels[crop].defects; label++)
        total += class_loss(loss, &loss->labels[crop], label, loss->fused);

    float *coarse_slopes = loss->slopes[FAB_COARSE] + first[FAB_COARSE];
    for (int y = 0; y < SIDE; y++) {
        float *slopes = loss->slopes[FAB_FINE] + first[FAB_FINE] + y * SIDE;
        float *near = coarse_slopes + y / 2 * coarse.width;
        float *far = coarse_slopes + fab_enlarge_neighbour(y, SIDE / 2) * coarse.width;
        rows->smooth(&fused, y, slopes);
        for (int x = 0; x < SIDE; x++) {
            int beside = fab_enlarge_neighbour(x, SIDE / 2);
            slopes[x] /= 2;
            near[x / 2] += slopes[x] * 9 / 16;
            near[beside] += slopes[x] * 3 / 16;
            far[x / 2] += slopes[x] * 3 / 16;
            far[beside] += slopes[x] / 16;
        }
    }
    return total;
}

/* The paper's own loss, on each level's first feature. */
static double prior_loss(const FabResidual *residual, const FabJudged pair[FAB_PAIR], int level,
                         float *gradient)
{
    const int blocks = blocks_of(level);
    const float weight = PRIOR_WEIGHT / blocks;
    double total = 0;

    for (int i = 0; i < residual->count; i++) {
        float truth = pooled((const float *)pair[i / blocks].crop->truth, level, i % blocks),
              slope = 0;
        int at = i * residual->size + FAB_PRIOR_FEATURE;
        if (truth < 0)
            continue;
        float logit = residual->features[at], as_sound = softplus(logit, &slope);
        float sound = weight * (1 - truth), defect = weight * PRIOR_DEFECT_WEIGHT * truth;
        total += sound * as_sound + defect * (as_sound - logit);
        gradient[at] += sound * slope + defect * (slope - 1);
    }
    return total;
}

double fab_loss_run(FabLoss *loss, const FabJudged pair[FAB_PAIR], FabRandom *random)
{
    double total = 0;

    /* The flawed crop has little say in the fit, or the sound cloth around its flaws, which the
     * network sees them from, could look as odd as it liked. */
    fab_labels_make(&loss->labels[FAB_CLEAN], pair[FAB_CLEAN].crop, 1, random);
    fab_labels_make(&loss->labels[FAB_FLAWED], pair[FAB_FLAWED].crop,
                    fab_log_uniform(random, 0.002F, 0.4F), random);
    for (int level = 0; level < FAB_LEVELS; level++)
        measure_level(loss, level, pair);
    memset(loss->slopes, 0, sizeof loss->slopes);
    for (int crop = 0; crop < FAB_PAIR; crop++)
        total += saliency_loss(loss, crop);

    for (int level = 0; level < FAB_LEVELS; level++) {
        FabResidual *residual = &loss->residuals[level];
        for (int i = 0; i < residual->count; i++)
            if (residual->weights[i] == 0)
                loss->slopes[level][i] = 0;
        float *gradient = fab_residual_backward(residual, loss->slopes[level]);
        total += prior_loss(residual, pair, level, gradient);

        const int side = SIDE >> level, row = side * residual->size;
        for (int y = 0; y < FAB_PAIR * side; y++) {
            float *to = fab_tensor_at(pair[y / side].gradients[level], 0, y % side);
            for (int k = 0; k < row; k++)
                to[k] += gradient[y * row + k];
        }
    }
    return total;
}
