#include "colour.h"

#include "engine/base/numbers.h"

#define MOST_SAMPLED 512
#define LEAST_DEVIATION 0.006F /* of a tint: about a grey level, which compression alone gives */
#define THRESHOLD 64.0F        /* squared deviations */
#define OUTLIER 12.0F

/* Two differences of colour, as shares of the brightness, for each block. */
typedef struct {
    FabFeatures *features;
    const FabImage *image;
    int columns, rows;
    float *tints[2];
    float mean[2], inverse[3]; /* of the cloth; the inverse covariance as 00, 01, 11 */
} Job;

static void measure_row(gpointer data, int row, int worker)
{
    const Job *job = data;
    const FabColourRows *kernel = FAB_CPU_PICK(fab_colour_rows);
    const FabCells *cells = &job->features->cells;
    const gboolean rgb = job->image->colour == FAB_COLOUR_RGB;
    const gboolean deep = job->image->depth != FAB_DEPTH_8;
    const float floor = 0.1F * job->features->shade.level;
    float *blue = job->tints[0] + row * job->columns, *red = job->tints[1] + row * job->columns;
    float luma[FAB_MAX_SIDE / FAB_TINT_BLOCK];

    kernel->average(job->image, rgb ? 1 : 0, cells->box, row, luma);
    kernel->average(job->image, rgb ? 2 : 1, cells->box, row, blue);
    kernel->average(job->image, rgb ? 0 : 2, cells->box, row, red);
    for (int x = 0; x < job->columns; x++) {
        /* No colour of 16 bits has both its chromas as low as those of 10 bits. */
        const float grey = !deep ? 128 : MAX(blue[x], red[x]) < 1024 ? 512 : 32768;
        float y = rgb ? 0.299F * red[x] + 0.587F * luma[x] + 0.114F * blue[x] : luma[x];
        blue[x] = (rgb ? 0.564F * (blue[x] - y) : blue[x] - grey) / (y + floor);
        red[x] = (rgb ? 0.713F * (red[x] - y) : red[x] - grey) / (y + floor);
    }
}

static inline float distance(const Job *job, float blue, float red)
{
    blue -= job->mean[0];
    red -= job->mean[1];
    return job->inverse[0] * blue * blue + 2 * job->inverse[1] * blue * red +
           job->inverse[2] * red * red;
}

static void set_covariance(Job *job, float blue, float both, float red)
{
    blue += fab_square(LEAST_DEVIATION);
    red += fab_square(LEAST_DEVIATION);
    float determinant = blue * red - both * both;
    memcpy(job->inverse, (float[]){red / determinant, -both / determinant, blue / determinant},
           sizeof job->inverse);
}

/* The first guess is wide enough to take in any colour that a tenth of the cloth has: that is a
 * print, not a stain. */
static void fit(Job *job)
{
    float sample[2][MOST_SAMPLED] = {0}, reach[2];
    int total = job->columns * job->rows, taken = MIN(total, MOST_SAMPLED), count = 0;

    for (int i = 0; i < taken; i++) {
        int at = fab_sample_index(i, taken, total);
        sample[0][count] = job->tints[0][at];
        sample[1][count] = job->tints[1][at];
        count +=
            fab_cell(&job->features->cells, at % job->columns / 2, at / job->columns / 2)->cloth;
    }
    count = MAX(count, 1);
    for (int k = 0; k < 2; k++) {
        job->mean[k] = job->features->shade.tint[k] = fab_quantile(sample[k], count, 0.5F);
        reach[k] = MAX(fab_quantile(sample[k], count, 0.9F) - job->mean[k],
                       job->mean[k] - fab_quantile(sample[k], count, 0.1F));
    }
    set_covariance(job, fab_square(reach[0]), 0, fab_square(reach[1]));

    float sums[3] = {0}, inliers = 1;
    for (int i = 0; i < count; i++)
        if (distance(job, sample[0][i], sample[1][i]) < OUTLIER) {
            float blue = sample[0][i] - job->mean[0], red = sample[1][i] - job->mean[1];
            sums[0] += blue * blue;
            sums[1] += blue * red;
            sums[2] += red * red;
            inliers++;
        }
    set_covariance(job, sums[0] / inliers, sums[1] / inliers, sums[2] / inliers);
}

void fab_colour_measure(FabFeatures *features, const FabImage *image, FabScratch *scratch,
                        FabWorkers *workers)
{
    const FabMap *map = &features->colour;
    Job job = {features, image, fab_divide_up(features->cells.box.width, FAB_TINT_BLOCK),
               fab_divide_up(features->cells.box.height, FAB_TINT_BLOCK)};

    job.tints[0] = fab_scratch_floats(scratch, 2 * (gsize)job.columns * job.rows);
    job.tints[1] = job.tints[0] + job.columns * job.rows;
    fab_workers_run(workers, job.rows, measure_row, &job);
    fit(&job);
    memset(map->values, 0, sizeof(float) * map->width * map->height);
    for (int y = 0; y < job.rows; y++) {
        float *row = fab_map_row(map, y);
#pragma omp simd
        for (int x = 0; x < job.columns; x++)
            row[x] = distance(&job, job.tints[0][y * job.columns + x],
                              job.tints[1][y * job.columns + x]) /
                     THRESHOLD;
    }
}
