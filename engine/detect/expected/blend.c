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

/* A plane, or with FAB_PLANES the fine map. */
FAB_INLINE const FabMap *map_of(const FabSheet *sheet, int plane)
{
    return plane == FAB_PLANES ? &sheet->fine : &sheet->planes[plane];
}

FAB_INLINE FabReader reader_of(const FabMemory *memory, const FabMatch *match, int plane, int scale)
{
    return fab_reader_at(map_of(memory->sheets[match->sheet], plane), (float)scale * match->x,
                         (float)scale * match->y, scale * FAB_PATCH);
}

typedef struct {
    const FabMemory *memory;
    const FabMatches *patch;
    const FabShares *across, *down;
    const int *rows;
} Layer;

FAB_INLINE void add_match(Layer layer, int number, float weight, int plane, int scale,
                          const FabSheet *expected)
{
    const FabMatch *match = &layer.patch->matches[number];
    const FabReader found = reader_of(layer.memory, match, plane, scale);
    const FabMap *out = map_of(expected, plane);
    const float shade = plane == FAB_PLANE_SHADE || plane == FAB_PLANES ? match->shade : 0;
    const float *across = scale > 1 ? layer.across->fine : layer.across->blocks;
    const float *down = scale > 1 ? layer.down->fine : layer.down->blocks;
    const int top = scale * layer.rows[0], end = scale * layer.rows[1];
    const gssize stride = out->width;
    float *corner = fab_map_row(out, scale * layer.patch->y) + scale * layer.patch->x;

    for (int x = 0; x < scale * FAB_PATCH; x += FAB_LANES) {
        const FabVector share = weight * fab_load(across + x);
        FabVector above = fab_read_across(found, x, top);
        for (int y = top; y < end; y++) {
            float *to = corner + y * stride + x;
            fab_store(to,
                      fab_load(to) + share * down[y] * (fab_read_on(found, x, y, &above) + shade));
        }
    }
}

static void fetch(const FabMemory *memory, const FabMatches *patch, const int rows[2])
{
    for (const FabMatch *match = patch->matches; match < patch->matches + patch->count; match++) {
        for (int k = 0; k < memory->basis.plane_count; k++)
            fab_reader_fetch(reader_of(memory, match, k, 1), FAB_PATCH, rows[0], rows[1]);
        fab_reader_fetch(reader_of(memory, match, FAB_PLANES, 2), 2 * FAB_PATCH, 2 * rows[0],
                         2 * rows[1]);
    }
}

static void add(const FabMemory *memory, const FabMatches *patches, int count,
                const FabShares *across, const FabShares *down, const int rows[2],
                const FabSheet *expected)
{
    for (int at = 0; at < count; at++) {
        const Layer layer = {memory, &patches[at], &across[at], down, rows};
        float weights[FAB_MATCHES] = {0};
        const int used = weigh(layer.patch, weights);

        if (at + 1 < count)
            fetch(memory, &patches[at + 1], rows);
        for (int i = 0; i < used; i++) {
            for (int k = 0; k < expected->plane_count; k++)
                add_match(layer, i, weights[i], k, 1, expected);
            add_match(layer, i, weights[i], FAB_PLANES, 2, expected);
        }
    }
}

const FabBlendKernel FAB_CPU_NAME(fab_blend_kernel) = {add};
