#include "colour.h"
#include "engine/base/image-rows.h"
#include "engine/base/numbers.h"

#define SPAN 1024 /* samples */

static inline void sum_blocks(const float *sums, int blocks, int side, float share, float *means)
{
    for (int block = 0; block < blocks; block++) {
        float sum = 0;
        for (int i = 0; i < side; i++)
            sum += sums[block * side + i];
        means[block] = share * sum;
    }
}

static void average(const FabImage *image, int channel, FabBox box, int row, float *means)
{
    const FabChannel *from = &image->channels[channel];
    const int side = FAB_TINT_BLOCK >> from->shift_x;
    const int width = box.width >> from->shift_x, left = box.x >> from->shift_x;
    const int top = (box.y + row * FAB_TINT_BLOCK) >> from->shift_y;
    const int last = (box.y + MIN((row + 1) * FAB_TINT_BLOCK, box.height) - 1) >> from->shift_y;
    const float share = 1.0F / (side * (last - top + 1));
    int blocks = fab_divide_up(box.width, FAB_TINT_BLOCK);

    for (int x = 0; blocks > 0; x += SPAN, means += SPAN / side, blocks -= SPAN / side) {
        float sums[SPAN] = {0}, samples[SPAN];
        int start = MIN(x, width - 1), count = MIN(SPAN, width - start);
        for (int y = top; y <= last; y++) {
            FAB_CPU_NAME(fab_image_rows)
                .read_channel(image, channel, left + start, y, count, samples);
            for (int i = 0; i < count; i++)
                sums[i] += samples[i];
        }
        for (int i = count; i < MIN(SPAN, blocks * side); i++)
            sums[i] = sums[count - 1];
        if (side == 8)
            sum_blocks(sums, MIN(blocks, SPAN / 8), 8, share, means);
        else if (side == 4)
            sum_blocks(sums, MIN(blocks, SPAN / 4), 4, share, means);
        else
            sum_blocks(sums, MIN(blocks, SPAN / side), side, share, means);
    }
}

const FabColourRows FAB_CPU_NAME(fab_colour_rows) = {average};
