#include "keys.h"

#include "engine/base/numbers.h"
#include "engine/base/product.h"
#include "engine/base/random.h"

#include <cblas.h>

#define BATCH 24
#define MOST_FITTED 384 /* patches */
#define ROUNDS 2
/* Light moves a patch's mean, so that counts for less than its pattern. */
#define MEAN_DISCOUNT 0.6F

static void describe(const FabSheet *sheet, int plane_count, FabCorner place, float shade,
                     float *restrict out)
{
    float sums[FAB_PATCH] = {0}, mean = 0;

    g_assert(plane_count > 0);
    for (int k = 0; k < plane_count; k++) {
        const float weight = fab_plane_weight(k);
        for (int y = 0; y < FAB_PATCH; y++) {
            const float *row = fab_map_row(&sheet->planes[k], place.y + y) + place.x;
#pragma omp simd
            for (int x = 0; x < FAB_PATCH; x++)
                out[k * FAB_PATCH_AREA + y * FAB_PATCH + x] = weight * row[x];
        }
    }
    for (int y = 0; y < FAB_PATCH; y++)
#pragma omp simd
        for (int x = 0; x < FAB_PATCH; x++)
            sums[x] += out[y * FAB_PATCH + x];
    for (int x = 0; x < FAB_PATCH; x++)
        mean += sums[x] / FAB_PATCH_AREA;
    const float less = fab_mix(shade, mean, MEAN_DISCOUNT);
    for (int i = 0; i < FAB_PATCH_AREA; i++)
        out[i] -= less;
}

/* Gram and Schmidt, on rows. A direction that the cloth does not have becomes 0. */
static void make_orthonormal(float *rows, int size)
{
    for (float *row = rows; row < rows + FAB_KEY_SIZE * size; row += size) {
        const float before = cblas_snrm2(size, row, 1);
        for (const float *other = rows; other < row; other += size)
            cblas_saxpy(size, -cblas_sdot(size, row, 1, other, 1), other, 1, row, 1);
        const float length = cblas_snrm2(size, row, 1);
        cblas_sscal(size, length > 1e-5F * before ? 1 / length : 0, row, 1);
    }
}

/* Principal components, by subspace iteration. */
void fab_key_basis_fit(FabKeyBasis *basis, int plane_count, const FabSheet *const *sheets,
                       const FabCorner *places, int count)
{
    const int size = plane_count * FAB_PATCH_AREA, taken = MIN(count, MOST_FITTED);
    g_autofree float *patches = g_new0(float, (gsize)size *(taken + 1 + FAB_KEY_SIZE));
    float *mean = patches + size * taken, *rows = mean + size;
    float shares[MOST_FITTED * FAB_KEY_SIZE];
    FabRandom random = {0};

    basis->plane_count = plane_count;
    for (int i = 0; i < taken; i++) {
        const FabCorner place = places[fab_sample_index(i, taken, count)];
        describe(sheets[place.sheet], plane_count, place, 0, patches + i * size);
        cblas_saxpy(size, 1.0F / (float)taken, patches + i * size, 1, mean, 1);
    }
    for (int i = 0; i < taken; i++)
        cblas_saxpy(size, -1, mean, 1, patches + i * size, 1);
    for (int i = 0; i < taken * FAB_KEY_SIZE; i++)
        shares[i] = fab_uniform(&random, -1, 1);
    for (int round = 0; round <= ROUNDS; round++) {
        if (round > 0)
            fab_multiply_plain(taken, size, FAB_KEY_SIZE, patches, *basis->directions, NULL,
                               shares);
        fab_multiply_transposed(FAB_KEY_SIZE, taken, size, shares, patches, NULL, rows);
        make_orthonormal(rows, size);
        for (int i = 0; i < size; i++)
            for (int k = 0; k < FAB_KEY_SIZE; k++)
                basis->directions[i][k] = rows[k * size + i];
    }
}

void fab_keys_make(const FabKeyBasis *basis, const FabSheet *const *sheets, const FabCorner *places,
                   int count, float shade, float (*keys)[FAB_KEY_SIZE])
{
    const int size = basis->plane_count * FAB_PATCH_AREA;
    alignas(64) float patches[BATCH * FAB_PLANES * FAB_PATCH_AREA];

    for (int first = 0; first < count; first += BATCH) {
        const int taken = MIN(BATCH, count - first);
        for (int i = 0; i < taken; i++)
            describe(sheets[places[first + i].sheet], basis->plane_count, places[first + i], shade,
                     patches + i * size);
        fab_multiply_plain(taken, size, FAB_KEY_SIZE, patches, *basis->directions, NULL,
                           keys[first]);
    }
}
