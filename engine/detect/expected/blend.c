#include "blend.h"

#include "engine/base/numbers.h"
#include "reader.h"

#define NEGLIGIBLE 0.15F /* of the best match's weight */
#define EXACT 1e-3F      /* a cost */

/* Matches that are as good average out their own weave; a worse one would only mislead. Returns how
 * many count. */
static int weigh(const FabMatches *patch, float weights[FAB_MATCHES])
{
    float sum = 0;
    int count = 0;

    for (; count < patch->count; count++) {
        const float ratio = (patch->matches->cost + EXACT) / (patch->matches[count].cost + EXACT);
        weights[count] = fab_square(fab_square(ratio));
        if (weights[count] < NEGLIGIBLE)
            break;
        sum += weights[count];
    }
    for (int i = 0; i < count; i++)
        weights[i] /= sum;
    return count;
}

typedef struct {
    const FabMemory *memory;
    const FabMatches *patch, *next;
    const FabShares *across, *down;
    int top, end;        /* rows of blocks */
    int used, next_used; /* matches */
    float weights[FAB_MATCHES];
} Layer;

FAB_INLINE FabReader reader_of(const FabMemory *memory, const FabMatch *match, int plane)
{
    return fab_reader_at(memory, match->sheet, plane, match->x, match->y);
}

/* Adds a match to `mean`, and meanwhile fetches the same of the next patch. */
FAB_INLINE void add_match(const Layer *layer, int number, int plane, int scale,
                          gint16 mean[2 * FAB_PATCH][2 * FAB_PATCH])
{
    const FabReader found = reader_of(layer->memory, &layer->patch->matches[number], plane);
    const FabReader next =
        reader_of(layer->memory, &layer->next->matches[MIN(number, layer->next_used - 1)], plane);
    const FabTaps taps = fab_taps_of(found, layer->weights[number]);
    const int top = scale * layer->top, end = scale * layer->end;

    fab_reader_fetch(next, scale * FAB_PATCH, end);
    for (int x = 0; x < scale * FAB_PATCH; x += FAB_SHORTS) {
        FabShorts above = fab_read_across(found, &taps, x, top);
        for (int y = top; y < end; y++) {
            FabShorts *to = (FabShorts *)&mean[y][x];
            const FabShorts value = fab_read_on(found, &taps, x, y, &above);
            *to = number == 0 ? value : (FabShorts)(*to + value);
            if (x == 0)
                fab_reader_fetch(next, scale * FAB_PATCH, y);
        }
    }
}

/* A plane, or with FAB_PLANES the fine map. */
FAB_INLINE void add_map(const Layer *layer, int plane, int scale, const FabMap *out)
{
    const float *across = scale > 1 ? layer->across->fine : layer->across->blocks;
    const float *down = scale > 1 ? layer->down->fine : layer->down->blocks;
    float *corner = fab_map_row(out, scale * layer->patch->y) + scale * layer->patch->x;
    alignas(64) gint16 mean[2 * FAB_PATCH][2 * FAB_PATCH];
    float shade = 0;

    add_match(layer, 0, plane, scale, mean);
    for (int i = 1; i < layer->used; i++)
        add_match(layer, i, plane, scale, mean);
    for (int i = 0; i < layer->used && (plane == FAB_PLANE_SHADE || plane == FAB_PLANES); i++)
        shade += layer->weights[i] * layer->patch->matches[i].shade;
    for (int y = scale * layer->top, end = scale * layer->end; y < end; y++) {
        float *to = corner + (gssize)y * out->width;
        const float gain = down[y] * FAB_SHEET_STEP, offset = down[y] * shade;
#pragma omp simd
        for (int x = 0; x < scale * FAB_PATCH; x++)
            to[x] += across[x] * (gain * (float)mean[y][x] + offset);
    }
}

static void add(const FabMemory *memory, const FabMatches *patches, int count,
                const FabShares *across, const FabShares *down, const int rows[2],
                const FabSheet *expected)
{
    for (int at = 0; at < count; at++) {
        Layer layer = {memory,  &patches[at], &patches[MIN(at + 1, count - 1)], &across[at], down,
                       rows[0], rows[1]};

        layer.next_used = MAX(weigh(layer.next, layer.weights), 1);
        layer.used = weigh(layer.patch, layer.weights);
        for (int k = 0; k < expected->plane_count && layer.used > 0; k++)
            add_map(&layer, k, 1, &expected->planes[k]);
        if (layer.used > 0)
            add_map(&layer, FAB_PLANES, 2, &expected->fine);
    }
}

const FabBlendKernel FAB_CPU_NAME(fab_blend_kernel) = {add};
