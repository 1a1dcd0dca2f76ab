/* Working memory that is kept from frame to frame, and only ever grows. */
#pragma once

#include <glib.h>
#include <sys/mman.h>

typedef struct {
    gpointer data;
    gsize size;
} FabScratch;

/* At least `size` bytes on a cache line's boundary. Growing loses the content. */
static inline gpointer fab_scratch_get(FabScratch *scratch, gsize size)
{
    if (size > scratch->size) {
        g_aligned_free(scratch->data);
        /* Spare room, since the cloth's width wanders; untouched pages cost nothing. */
        scratch->size = size + size / 8;
        scratch->data = g_aligned_alloc(scratch->size, 1, 64);
    }
    return scratch->data;
}

/* Gives an empty scratch at least `size` bytes, in huge pages if it is large and the system has
 * them. */
static inline void fab_scratch_use_huge_pages(FabScratch *scratch, gsize size)
{
    const gsize page = 2 << 20;

    if (size < page)
        return;
    scratch->size = size;
    scratch->data = g_aligned_alloc(size, 1, page);
    madvise(scratch->data, size, MADV_HUGEPAGE);
}

static inline float *fab_scratch_floats(FabScratch *scratch, gsize count)
{
    return fab_scratch_get(scratch, count * sizeof(float));
}

static inline void fab_scratch_clear(FabScratch *scratch)
{
    g_clear_pointer(&scratch->data, g_aligned_free);
    scratch->size = 0;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FabScratch, fab_scratch_clear)
