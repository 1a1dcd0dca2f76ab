#include "convolve.h"

#include "engine/base/whole-vector.h"

#define COLUMNS FAB_ROUNDED_COLUMNS
#define VECTORS (COLUMNS / FAB_LANES)
#define TILE (FAB_LANES == 4 ? 2 : 8 / VECTORS) /* positions whose sums stay in the registers */
#define SPAN 480                                /* positions that are zipped at once */
#define MOST_STEPS ((2 * FAB_HALO + 1) * (2 * FAB_HALO + 1) * FAB_MAX_CHANNELS / 4)
/* Once unrolled, these checks would take minutes to compile. The address sanitizer still looks. */
#define INLINE                                                                                     \
    [[gnu::no_sanitize("pointer-overflow", "null", "alignment", "object-size")]] FAB_INLINE
#define UNROLLED _Pragma("GCC unroll 16")

/* A lane is a channel, with two sums of 16 bits. */
typedef guint16 Halves [[gnu::vector_size(sizeof(FabVector)), gnu::may_alias]];
typedef gint16 Signed [[gnu::vector_size(sizeof(FabVector))]];

/* Each half is the sum of two products, of unsigned bytes and signed ones. */
INLINE Halves multiply_bytes(Halves bytes, Halves weights)
{
#if FAB_LANES == 16
    return (Halves)_mm512_maddubs_epi16((__m512i)bytes, (__m512i)weights);
#elif FAB_LANES == 8
    return (Halves)_mm256_maddubs_epi16((__m256i)bytes, (__m256i)weights);
#else
    return (bytes & 255) * (Halves)((Signed)(weights << 8) >> 8) +
           (bytes >> 8) * (Halves)((Signed)weights >> 8);
#endif
}

typedef struct {
    FabLayer layer;
    const FabRounded *rounded;
    const guint8 *in;   /* the first byte that position 0 reads */
    const int *offsets; /* from there to each step's bytes */
    int width;
    const gint16 *add;
    void *out;
} Row;

/* Two positions' sums become addends, or bytes, from the `at`-th value of the row. */
INLINE void narrow_pair(const Row *row, const FabColumns *columns, const FabSums *sums, gssize at)
{
    const FabLayer *layer = &row->layer;
    const gssize channels = layer->channels;
    const gint16 floor = layer->kind == FAB_LAYER_RELU ? 0 : G_MININT16;
#if FAB_LANES == 16
    const FabSums shifts = *(const FabSums *)columns->shifts;
    /* The pack works within each quarter, so this puts one position in each half. */
#ifdef __AVX512VNNI__ /* and its channels in the order that add_regrouped() reads */
    const FabPairs order = {0, 4, 1, 5, 8, 12, 9, 13, 2, 6, 3, 7, 10, 14, 11, 15};
#else
    const FabPairs order = {0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15};
#endif
    __m512i addends =
        _mm512_permutexvar_epi32((__m512i)order, _mm512_packs_epi32((__m512i)(sums[0] >> shifts),
                                                                    (__m512i)(sums[1] >> shifts)));

    if (row->add)
        addends = _mm512_adds_epi16(
            addends, _mm512_inserti64x4(
                         _mm512_castsi256_si512(_mm256_loadu_si256((const void *)(row->add + at))),
                         _mm256_loadu_si256((const void *)(row->add + at + channels)), 1));
    addends = _mm512_max_epi16(addends, _mm512_set1_epi16(floor));
    if (layer->holds == FAB_HOLDS_ADDENDS) {
        gint16 *out = (gint16 *)row->out + at;
        _mm256_storeu_si256((void *)out, _mm512_castsi512_si256(addends));
        _mm256_storeu_si256((void *)(out + channels), _mm512_extracti64x4_epi64(addends, 1));
        return;
    }
    guint8 *out = (guint8 *)row->out + at;
    _mm256_storeu2_m128i((void *)(out + channels), (void *)out,
                         _mm512_cvtusepi16_epi8(_mm512_srai_epi16(addends, FAB_ADDEND_BITS)));
#elif FAB_LANES == 8 /* whose packs work within each half, and so leave addends out of order */
    const FabSums *shifts = (const FabSums *)columns->shifts;
    __m256i addends[2];

    UNROLLED for (int m = 0; m < 2; m++)
    {
        addends[m] = _mm256_packs_epi32((__m256i)(sums[2 * m] >> shifts[0]),
                                        (__m256i)(sums[2 * m + 1] >> shifts[1]));
        if (row->add)
            addends[m] = _mm256_adds_epi16(
                addends[m], _mm256_loadu_si256((const void *)(row->add + at + m * channels)));
    }
    if (layer->holds == FAB_HOLDS_ADDENDS) {
        UNROLLED for (int m = 0; m < 2; m++)
            _mm256_storeu_si256((void *)((gint16 *)row->out + at + m * channels),
                                _mm256_max_epi16(addends[m], _mm256_set1_epi16(floor)));
        return;
    }
    guint8 *out = (guint8 *)row->out + at;
    const __m256i bytes = _mm256_packus_epi16(_mm256_srai_epi16(addends[0], FAB_ADDEND_BITS),
                                              _mm256_srai_epi16(addends[1], FAB_ADDEND_BITS));
    _mm256_storeu2_m128i(
        (void *)(out + channels), (void *)out,
        _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
#else
    for (int m = 0; m < 2; m++, at += channels) {
        gint32 values[COLUMNS];
        memcpy(values, sums + m * VECTORS, sizeof values);
        for (int c = 0; c < COLUMNS; c++)
            values[c] = CLAMP(values[c] >> columns->shifts[c], G_MININT16, G_MAXINT16);
        for (int c = 0; c < COLUMNS && row->add; c++)
            values[c] += row->add[at + c];
        if (layer->holds == FAB_HOLDS_ADDENDS)
            for (int c = 0; c < COLUMNS; c++)
                ((gint16 *)row->out)[at + c] = (gint16)CLAMP(values[c], floor, G_MAXINT16);
        else
            for (int c = 0; c < COLUMNS; c++)
                ((guint8 *)row->out)[at + c] = (guint8)CLAMP(values[c] >> FAB_ADDEND_BITS, 0, 255);
    }
#endif
}

INLINE void finish_tile(const Row *row, const FabColumns *columns, const FabSums *sums, gssize at,
                        int count)
{
    const FabLayer *layer = &row->layer;
    const gssize channels = layer->channels;

    if (layer->holds != FAB_HOLDS_FEATURES) {
        UNROLLED for (int m = 0; m < count; m += 2)
            narrow_pair(row, columns, sums + m * VECTORS, at + m * channels);
        return;
    }
    UNROLLED for (int i = 0; i < count * VECTORS; i++)
    {
        const int c = i % VECTORS * FAB_LANES;
        fab_store((float *)row->out + at + i / VECTORS * channels + c,
                  __builtin_convertvector(sums[i], FabVector) * fab_load(columns->scales + c));
    }
}

INLINE Halves spread_four(const guint8 *bytes)
{
    gint32 four = 0;

    memcpy(&four, bytes, sizeof four);
    return (Halves)(four + (FabSums){});
}

INLINE void add_step(const guint8 *in, gssize pitch, const Halves *weights, int count,
                     gboolean first, Halves *halves)
{
    UNROLLED for (int m = 0; m < count; m++)
    {
        const Halves bytes = spread_four(in + m * pitch);
        UNROLLED for (int v = 0; v < VECTORS; v++)
        {
            const Halves product = multiply_bytes(bytes, weights[v]);
            halves[m * VECTORS + v] = first ? product : (Halves)(halves[m * VECTORS + v] + product);
#ifdef __SSE2__ /* or else the compiler regroups the additions, and runs out of registers */
            __asm__("" : "+v"(halves[m * VECTORS + v]));
#endif
        }
    }
}

/* What a tile is compiled for. */
typedef struct {
    int positions;
    gssize pitch; /* bytes from one's input to the next's */
    int steps;    /* in all */
} Shape;

#ifdef __AVX512VNNI__
/* One instruction adds all four products of a step. So even steps have the bytes of one sum, and
 * odd steps those of the other. */
INLINE void add_regrouped(const guint8 *in, const int *offsets, int steps, const Halves *weights,
                          FabPairs gains, Shape tile, FabSums *sums)
{
    const FabPairs apart[] = {gains & 0xffff, gains >> 16};
    __m512i halves[2][TILE] = {};

    UNROLLED for (int step = 0; step < FAB_GROUP_STEPS; step++)
        UNROLLED for (int m = 0; m < tile.positions; m++) if (step < steps) halves[step % 2][m] =
            _mm512_dpbusd_epi32(halves[step % 2][m],
                                (__m512i)spread_four(in + offsets[step] + m * tile.pitch),
                                (__m512i)weights[step]);
    UNROLLED for (int i = 0; i < 2 * tile.positions; i++) sums[i / 2] =
        (FabSums)_mm512_dpwssd_epi32((__m512i)sums[i / 2], halves[i % 2][i / 2],
                                     (__m512i)apart[i % 2]);
}
#define IS_REGROUPED(tile) ((tile).pitch >= COLUMNS) /* the image has no channels to order */
#else
#define IS_REGROUPED(tile) FALSE
#endif

INLINE void add_group(const guint8 *in, const int *offsets, int steps, const Halves *weights,
                      const FabPairs *gains, Shape tile, FabSums *sums)
{
    Halves halves[TILE * VECTORS] = {};

#ifdef __AVX512VNNI__
    if (IS_REGROUPED(tile)) {
        add_regrouped(in, offsets, steps, weights, *gains, tile, sums);
        return;
    }
#endif
    UNROLLED for (int step = 0; step < FAB_GROUP_STEPS; step++) if (step < steps)
        add_step(in + offsets[step], tile.pitch, weights + step * VECTORS, tile.positions,
                 step == 0, halves);
    UNROLLED for (int i = 0; i < tile.positions * VECTORS; i++) sums[i] +=
        fab_multiply_pairs((FabPairs)halves[i], gains[i % VECTORS]);
}

/* `row` is a copy, which stores cannot touch. Returns the first position that is left. */
INLINE int convolve_tiles(Row row, int first, Shape tile)
{
    int x = first;

    for (int c = 0; c < row.layer.channels; c += COLUMNS) {
        const FabColumns *columns = &row.rounded->columns[c / COLUMNS];
        const Halves *weights =
            (const Halves *)(IS_REGROUPED(tile) ? columns->regrouped : columns->weights);
        const FabPairs *gains = (const FabPairs *)columns->gains;
        for (x = first; x + tile.positions <= row.width; x += tile.positions) {
            FabSums sums[TILE * VECTORS];
            UNROLLED for (int i = 0; i < tile.positions * VECTORS; i++) sums[i] =
                ((const FabSums *)columns->biases)[i % VECTORS];
            _Pragma("GCC unroll 1") for (int step = 0; step < tile.steps; step += FAB_GROUP_STEPS)
                add_group(row.in + x * tile.pitch, row.offsets + step,
                          tile.steps % FAB_GROUP_STEPS ? tile.steps - step : FAB_GROUP_STEPS,
                          weights + step * VECTORS, gains + step / FAB_GROUP_STEPS * VECTORS, tile,
                          sums);
            finish_tile(&row, columns, sums, (gssize)x * row.layer.channels + c, tile.positions);
        }
    }
    return x;
}

/* Returns the positions done: none, if the row is not of this kind. */
INLINE int convolve_kind(const Row *row, Shape shape, gssize pitch, int steps)
{
    if (shape.pitch != pitch || shape.steps != steps)
        return 0;
    return convolve_tiles(*row, 0, (Shape){TILE, pitch, steps});
}

static void convolve_row(const Row *row, gssize pitch)
{
    const Shape pair = {2, pitch, row->rounded->runs * row->rounded->steps_a_run};
    /* The kinds that the default network has. Others are merely slower. */
    const int x = convolve_kind(row, pair, 1, 3) + convolve_kind(row, pair, 4, 9) +
                  convolve_kind(row, pair, 16, 4) + convolve_kind(row, pair, 16, 36) +
                  convolve_kind(row, pair, 32, 8) + convolve_kind(row, pair, 32, 72) +
                  convolve_kind(row, pair, 48, 12) + convolve_kind(row, pair, 48, 108);

    convolve_tiles(*row, x, pair);
}

static void zip(const guint8 *restrict upper, const guint8 *restrict lower, gssize count,
                guint8 *restrict out)
{
    for (gssize x = 0; x < count; x++) {
        out[2 * x] = upper[x];
        out[2 * x + 1] = lower[x];
    }
}

static void convolve(const FabLayer *layer, const FabRounded *rounded, const FabRaster *in, int y,
                     const void *add, void *out)
{
    const int padding = (layer->kernel - layer->stride) / 2;
    const int width = fab_round_up(in->width / layer->stride, 2);
    const guint8 *first = fab_raster_at(in, -padding, y * layer->stride - padding);
    guint8 zipped[FAB_HALO + 1][4 * (SPAN + FAB_HALO)];
    int offsets[MOST_STEPS];

    for (int run = 0, step = 0; run < rounded->runs; run++)
        for (int k = 0; k < rounded->steps_a_run; k++)
            offsets[step++] =
                run * (int)(layer->stride == 1 ? in->stride : (gssize)sizeof *zipped) + 4 * k;
    if (layer->stride == 1) {
        convolve_row(&(Row){*layer, rounded, first, offsets, width, add, out}, in->size);
        return;
    }
    for (gssize x = 0; x < width; x += SPAN) {
        const int count = MIN(SPAN, width - x);
        const gssize at = x * layer->channels;
        for (int run = 0; run < rounded->runs; run++) {
            const guint8 *upper = first + 2 * run * in->stride + 2 * x;
            zip(upper, upper + in->stride, 2 * (count + padding), zipped[run]);
        }
        convolve_row(&(Row){*layer, rounded, (guint8 *)zipped, offsets, count,
                            add ? (const gint16 *)add + at : NULL,
                            (char *)out + at * fab_value_size(layer->holds)},
                     4);
    }
}

const FabConvolver FAB_CPU_NAME(fab_convolver) = {convolve};
