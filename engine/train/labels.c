#include "labels.h"

#define SIDE FAB_CROP_BLOCKS
#define BORDER 3          /* blocks */
#define MARGIN 2          /* blocks that smoothing carries a defect's saliency over */
#define LEAST_COVER 0.18F /* a thin line between two blocks still counts in both */

static gboolean is_near_defect(const FabCrop *crop, int x, int y)
{
    for (int j = MAX(y - MARGIN, 0); j <= MIN(y + MARGIN, SIDE - 1); j++)
        for (int i = MAX(x - MARGIN, 0); i <= MIN(x + MARGIN, SIDE - 1); i++)
            if (crop->truth[j][i] > 0.03F)
                return TRUE;
    return FALSE;
}

/* A frame has far less border than a crop, so its fit will not discount the border's features. */
static gboolean is_near_border(const FabCrop *crop, int x, int y)
{
    return MIN(x, y) < BORDER || MAX(x, y) >= SIDE - BORDER || crop->truth[y][x - BORDER] < 0 ||
           crop->truth[y][x + BORDER] < 0 || crop->truth[y - BORDER][x] < 0 ||
           crop->truth[y + BORDER][x] < 0;
}

void fab_labels_make(FabLabels *labels, const FabCrop *crop, float share, FabRandom *random)
{
    /* Inspection has no labels, so some of a defect leaks into its fit. */
    const float leak = share * fab_log_uniform(random, 0.001F, 0.03F);
    int numbers[FAB_CROP_AREA / 4 + 1] = {0};

    fab_regions_find(&labels->regions, &(FabMap){SIDE, SIDE, (float *)crop->truth}, LEAST_COVER,
                     LEAST_COVER, FAB_MOST_LABELLED);
    labels->defects = (int)labels->regions.list->len;
    for (int i = 0; i < labels->defects; i++)
        numbers[g_array_index(labels->regions.list, FabRegion, i).label] = i + 1;
    for (int y = 0, i = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++, i++) {
            float truth = crop->truth[y][x];
            gboolean sound = truth >= 0 && !(labels->defects && is_near_defect(crop, x, y));
            labels->labels[i] = truth > LEAST_COVER ? numbers[labels->regions.labels[i]]
                                : sound             ? FAB_LABEL_SOUND
                                                    : FAB_LABEL_NONE;
            labels->weights[i] = truth < 0                              ? 0
                                 : sound && !is_near_border(crop, x, y) ? share
                                                                        : leak;
        }
}
