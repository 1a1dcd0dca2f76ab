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

/* A frame has far less border than a crop, so its fit will not excuse the border's features. */
static gboolean is_near_border(const FabCrop *crop, int x, int y)
{
    return MIN(x, y) < BORDER || MAX(x, y) >= SIDE - BORDER || crop->truth[y][x - BORDER] < 0 ||
           crop->truth[y][x + BORDER] < 0 || crop->truth[y - BORDER][x] < 0 ||
           crop->truth[y + BORDER][x] < 0;
}

void fab_labels_make(FabLabels *labels, const FabCrop *crop, FabRandom *random)
{
    /* Inspection has no labels, so some of a defect leaks into its fit. And whatever is left out
     * of a fit looks unusual, so a piece of sound cloth is left out too. */
    float leak = fab_log_uniform(random, 0.001F, 0.05F);
    int width = 4 + fab_random_below(random, SIDE - 4), height = MIN(SIDE, SIDE * SIDE / 8 / width);
    int left = fab_random_below(random, SIDE - width + 1);
    int top = fab_random_below(random, SIDE - height + 1);

    for (int y = 0, i = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++, i++) {
            float truth = crop->truth[y][x];
            gboolean sound = truth >= 0 && !is_near_defect(crop, x, y);
            gboolean left_out = is_near_border(crop, x, y) ||
                                (x >= left && x < left + width && y >= top && y < top + height);
            labels->labels[i] = truth > LEAST_COVER ? FAB_LABEL_DEFECT
                                : sound             ? FAB_LABEL_SOUND
                                                    : FAB_LABEL_NONE;
            labels->weights[i] = truth < 0 ? 0 : sound && !left_out ? 1 : leak;
        }
}
