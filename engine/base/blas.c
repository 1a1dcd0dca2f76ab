#include "blas.h"

/* The library exports these, and its header leaves them out. */
void *blas_memory_alloc(int position);
void blas_memory_free(void *buffer);

void fab_blas_reserve(int buffers)
{
    void *taken[FAB_MOST_BLAS_BUFFERS];

    g_return_if_fail(buffers <= FAB_MOST_BLAS_BUFFERS);
    for (int i = 0; i < buffers; i++)
        taken[i] = blas_memory_alloc(0);
    for (int i = 0; i < buffers; i++)
        blas_memory_free(taken[i]);
}
