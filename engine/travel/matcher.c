#include "matcher.h"

#include <math.h>
#include <string.h>

#define MIN_PATCH 16
#define MAX_PATCH 256
#define CANDIDATES 6
#define MOST_CANDIDATES 12 /* where a pattern's repeats may crowd out a match that is expected */
/* A peak must be this many times 1 / sqrt(pixels); unrelated patches reach about 6. */
#define SIGNIFICANCE 9
/* Frames of cloth at rest correlate at least this well. */
#define REST_CORRELATION 0.5
/* The best match must be this many times as strong as the next, and as its own echo. */
#define LEAD 1.4
#define ECHO_LEAD 2.5
/* Pixels. Blurred cloth gives a peak this broad, whose slopes are no echo of it. */
#define SHOULDER 5

struct FabMatcher {
    FabImage key;
    FabBox key_cloth;
    GByteArray *key_pixels;
    FabCorrelator *correlator;
    int patch_side, thumbnail_side;
    float *row, *sums;
    double echo; /* the second peak in the last patches that matched */
    double rival;
    float windows[2 * MAX_PATCH]; /* that for a side of n starts at n */
};

static int power_of_two_within(int limit)
{
    return 1 << (g_bit_storage(limit) - 1);
}

FabMatcher *fab_matcher_new(int width, int height)
{
    FabMatcher *matcher = g_new0(FabMatcher, 1);
    gint64 pixels = (gint64)width * height;
    matcher->patch_side = pixels > 1500000 ? MAX_PATCH / 2 : MAX_PATCH / 4;
    matcher->thumbnail_side = pixels > 4000000 || MAX(width, height) > 4096 ? 512 : 256;
    matcher->correlator = fab_correlator_new(matcher->thumbnail_side * matcher->thumbnail_side);
    matcher->key_pixels = g_byte_array_new();
    matcher->row = g_new(float, width);
    matcher->sums = g_new(float, width);
    for (int side = MIN_PATCH; side <= MAX_PATCH; side *= 2)
        for (int i = 0; i < side; i++)
            matcher->windows[side + i] = sin(G_PI * (i + 0.5) / side);
    return matcher;
}

void fab_matcher_free(FabMatcher *matcher)
{
    fab_correlator_free(matcher->correlator);
    g_byte_array_unref(matcher->key_pixels);
    g_free(matcher->row);
    g_free(matcher->sums);
    g_free(matcher);
}

gboolean fab_shift_is_rest(FabShift shift)
{
    return hypot(shift.x, shift.y) < 1;
}

/* One channel shows the texture, and is the quickest to copy. */
static FabImage one_channel(const FabImage *image)
{
    FabImage grey = *image;
    grey.colour = FAB_COLOUR_GREY;
    grey.channels[0] = image->channels[image->colour == FAB_COLOUR_RGB];
    return grey;
}

void fab_matcher_set_key(FabMatcher *matcher, const FabImage *image, FabBox cloth)
{
    matcher->key = one_channel(image);
    matcher->key_cloth = cloth;
    FabChannel *channel = &matcher->key.channels[0];
    gssize size = (image->width - 1) * channel->pixel_stride + 1 + (image->depth != FAB_DEPTH_8);
    g_byte_array_set_size(matcher->key_pixels, size * image->height);
    for (int y = cloth.y; y < cloth.y + cloth.height; y++)
        memcpy(matcher->key_pixels->data + y * size, channel->data + y * channel->row_stride, size);
    channel->data = matcher->key_pixels->data;
    channel->row_stride = size;
}

/* The cloth that the key shows too if the frame lies at (x, y) in it, in the frame's pixels. */
static FabBox shared_cloth(const FabMatcher *matcher, FabBox cloth, int x, int y)
{
    FabBox key = matcher->key_cloth;
    int left = MAX(cloth.x, key.x - x), top = MAX(cloth.y, key.y - y);
    return (FabBox){left, top, MIN(cloth.x + cloth.width, key.x + key.width - x) - left,
                    MIN(cloth.y + cloth.height, key.y + key.height - y) - top};
}

static void read_patch(const FabMatcher *matcher, const FabImage *image, FabBox box, float *out)
{
    int count = box.width * box.height;
    for (int y = 0; y < box.height; y++)
        fab_image_read_luma(image, box.x, box.y + y, box.width, out + y * box.width);
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += out[i];

    /* In units of the mean, so that 16 bits cannot overflow a product of spectra. */
    float gain = count / (sum + 1);
    const float *across = matcher->windows + box.width, *down = matcher->windows + box.height;
    for (int y = 0; y < box.height; y++)
#pragma omp simd
        for (int x = 0; x < box.width; x++)
            out[y * box.width + x] = (out[y * box.width + x] * gain - 1) * across[x] * down[y];
}

static double dot(const FabPlane *a, const FabPlane *b)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < a->width * a->height; i++)
        sum += a->re[i] * b->re[i] + a->im[i] * b->im[i];
    return sum;
}

static FabPeak match_patches(FabMatcher *matcher, const FabImage *image, FabBox cloth, int x, int y,
                             int side)
{
    FabBox shared = shared_cloth(matcher, cloth, x, y);
    if (shared.width < MIN_PATCH || shared.height < MIN_PATCH)
        return (FabPeak){0};
    int width = power_of_two_within(MIN(shared.width, side));
    int height = power_of_two_within(MIN(shared.height, side));
    FabPlane *key = fab_correlator_picture(matcher->correlator, 0, width, height);
    FabPlane *frame = fab_correlator_picture(matcher->correlator, 1, width, height);
    for (int part = 0; part < 2; part++) {
        FabBox box = {shared.x + (shared.width - width) * (1 + 2 * part) / 4,
                      shared.y + (shared.height - height) * (1 + 2 * part) / 4, width, height};
        read_patch(matcher, image, box, part ? frame->im : frame->re);
        read_patch(matcher, &matcher->key, (FabBox){box.x + x, box.y + y, width, height},
                   part ? key->im : key->re);
    }
    gboolean at_rest = x == 0 && y == 0 &&
                       dot(key, frame) > REST_CORRELATION * sqrt(dot(key, key) * dot(frame, frame));

    fab_correlator_run(matcher->correlator);
    FabPeak peak = fab_correlator_take_peak(matcher->correlator);
    /* Dust, the sensor's pattern and a codec's blocks match in place while the cloth moves. */
    if (x == 0 && y == 0 && !at_rest && fab_shift_is_rest(peak.shift))
        peak = fab_correlator_take_peak(matcher->correlator);
    if (peak.strength < SIGNIFICANCE / sqrt(width * height))
        return (FabPeak){0};
    fab_correlator_clear(matcher->correlator, peak.shift, SHOULDER);
    FabPeak echo = fab_correlator_take_peak(matcher->correlator);
    matcher->echo =
        fab_shift_is_rest((FabShift){x + echo.shift.x, y + echo.shift.y}) ? 0 : echo.strength;
    return (FabPeak){{x + peak.shift.x, y + peak.shift.y}, peak.strength};
}

static FabPeak match_near(FabMatcher *matcher, const FabImage *image, FabBox cloth, FabShift guess,
                          int side)
{
    FabImage frame = one_channel(image);
    if (fabs(guess.x) > frame.width || fabs(guess.y) > frame.height)
        return (FabPeak){0};
    int x = (int)lround(guess.x), y = (int)lround(guess.y);
    FabPeak peak = match_patches(matcher, &frame, cloth, x, y, side);
    if (peak.strength == 0)
        return peak;

    /* Patches that are out of line weaken the peak, and pull it towards the guess. */
    if (fab_shift_is_rest(peak.shift))
        return x == 0 && y == 0 ? peak : match_patches(matcher, &frame, cloth, 0, 0, side);
    if (hypot(peak.shift.x - x, peak.shift.y - y) < 2)
        return peak;
    return match_patches(matcher, &frame, cloth, (int)lround(peak.shift.x),
                         (int)lround(peak.shift.y), side);
}

FabPeak fab_matcher_check(FabMatcher *matcher, const FabImage *image, FabBox cloth, FabShift guess)
{
    return match_near(matcher, image, cloth, guess, matcher->patch_side);
}

FabPeak fab_matcher_confirm(FabMatcher *matcher, const FabImage *image, FabBox cloth,
                            FabShift guess)
{
    return match_near(matcher, image, cloth, guess, 2 * matcher->patch_side);
}

/* Adds up the cells of one row of a thumbnail. */
static void shrink_row(FabMatcher *matcher, const FabImage *image, FabBox strip, int cell_width,
                       float *out)
{
    float *row = matcher->row, *sums = matcher->sums;
    fab_image_read_luma(image, strip.x, strip.y, strip.width, sums);
    for (int y = 1; y < strip.height; y++) {
        fab_image_read_luma(image, strip.x, strip.y + y, strip.width, row);
#pragma omp simd
        for (int x = 0; x < strip.width; x++)
            sums[x] += row[x];
    }
    int cells = strip.width / cell_width;
    for (int x = 0; x < cells; x++) {
        float sum = 1;
        for (int i = 0; i < cell_width; i++)
            sum += sums[x * cell_width + i];
        out[x] = sum;
    }
}

/* A thumbnail holds the relative slopes down and across, as its two parts. They have no uneven
 * light and no step at the border, so it needs no window and keeps the overlap at its edges. */
static void shrink(FabMatcher *matcher, const FabImage *image, FabBox box, FabBox cell,
                   FabPlane *plane)
{
    float cells[2][FAB_FOURIER_MAX_SIDE] = {{0}};
    memset(plane->re, 0, sizeof(float) * plane->width * plane->height);
    memset(plane->im, 0, sizeof(float) * plane->width * plane->height);
    for (int y = 0; y < box.height / cell.height; y++) {
        float *row = cells[y % 2], *above = cells[1 - y % 2];
        shrink_row(matcher, image, (FabBox){box.x, box.y + y * cell.height, box.width, cell.height},
                   cell.width, row);
        for (int x = 1; y > 0 && x < box.width / cell.width; x++) {
            plane->re[y * plane->width + x] = (row[x] - above[x]) / (row[x] + above[x]);
            plane->im[y * plane->width + x] = (row[x] - row[x - 1]) / (row[x] + row[x - 1]);
        }
    }
}

/* The longest shift that a search takes: a sliver of any pattern matches. */
static double farthest(int side)
{
    return side - MAX(side / 8, MIN(side / 4, 2 * MIN_PATCH));
}

static gboolean differ(FabPeak a, FabPeak b)
{
    return hypot(a.shift.x - b.shift.x, a.shift.y - b.shift.y) > 2;
}

/* Frames that share no cloth still share its pattern, but at many shifts alike. */
static FabPeak choose(FabMatcher *matcher, const FabImage *image, FabBox cloth, FabPeak two[2],
                      double enough, double caution)
{
    double echoes[2] = {0};
    for (int i = 0; i < 2 && two[i].strength > 0; i++) {
        two[i] = fab_matcher_confirm(matcher, image, cloth, two[i].shift);
        echoes[i] = matcher->echo;
    }
    int best = two[1].strength > two[0].strength;
    double rival = differ(two[0], two[1]) ? two[!best].strength : 0;
    double least = caution * MAX(LEAD * rival, ECHO_LEAD * echoes[best]);
    least = MAX(least, (double)SIGNIFICANCE / matcher->patch_side);
    return two[best].strength >= MIN(enough, least) ? two[best] : (FabPeak){0};
}

FabPeak fab_matcher_search(FabMatcher *matcher, const FabImage *image, FabBox cloth, double enough,
                           double caution)
{
    FabPeak best = {0};
    matcher->rival = 0;
    FabBox box = shared_cloth(matcher, cloth, 0, 0);
    if (box.width < MIN_PATCH || box.height < MIN_PATCH)
        return best;
    FabBox cell = {.width = (box.width - 1) / matcher->thumbnail_side + 1,
                   .height = (box.height - 1) / matcher->thumbnail_side + 1};
    int width = power_of_two_within(2 * (box.width / cell.width) - 1);
    int height = power_of_two_within(2 * (box.height / cell.height) - 1);
    FabImage frame = one_channel(image);
    FabCorrelator *correlator = matcher->correlator;
    shrink(matcher, &matcher->key, box, cell, fab_correlator_picture(correlator, 0, width, height));
    shrink(matcher, &frame, box, cell, fab_correlator_picture(correlator, 1, width, height));
    fab_correlator_run(correlator);

    FabPeak rival = {0};
    FabShift candidates[MOST_CANDIDATES];
    for (int i = 0; i < MOST_CANDIDATES; i++)
        candidates[i] = fab_correlator_take_peak(correlator).shift;
    /* Each peak stands for four shifts, since the transform wraps around. */
    for (int i = 0; i < 4 * MOST_CANDIDATES && best.strength < enough; i++) {
        if (i == 4 * CANDIDATES && rival.strength < enough / 2)
            break;
        FabShift at = candidates[i / 4];
        FabShift guess = {(at.x - (i & 2 ? copysign(width, at.x) : 0)) * cell.width,
                          (at.y - (i & 1 ? copysign(height, at.y) : 0)) * cell.height};
        if (fabs(guess.x) > farthest(box.width) || fabs(guess.y) > farthest(box.height))
            continue;
        FabPeak peak = fab_matcher_check(matcher, image, cloth, guess);
        if (differ(peak, best) && peak.strength > rival.strength)
            rival = peak.strength > best.strength ? best : peak;
        if (peak.strength > best.strength)
            best = peak;
    }
    matcher->rival = rival.strength;
    return choose(matcher, image, cloth, (FabPeak[]){best, rival}, enough, caution);
}

double fab_matcher_rival(const FabMatcher *matcher)
{
    return matcher->rival;
}
