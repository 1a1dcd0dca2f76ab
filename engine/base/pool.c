#include "pool.h"

#include <pthread.h>

#define MOST_SPARE 4

struct FabPool {
    pthread_mutex_t lock;
    FabScratch spare[MOST_SPARE];
    int count;
};

FabPool *fab_pool_new(void)
{
    FabPool *pool = g_atomic_rc_box_new0(FabPool);
    pthread_mutex_init(&pool->lock, NULL);
    return pool;
}

static void clear(gpointer data)
{
    FabPool *pool = data;
    while (pool->count > 0)
        fab_scratch_clear(&pool->spare[--pool->count]);
    pthread_mutex_destroy(&pool->lock);
}

void fab_pool_unref(FabPool *pool)
{
    g_atomic_rc_box_release_full(pool, clear);
}

FabLoan fab_pool_borrow(FabPool *pool)
{
    FabLoan loan = {g_atomic_rc_box_acquire(pool)};
    pthread_mutex_lock(&pool->lock);
    if (pool->count > 0)
        loan.scratch = pool->spare[--pool->count];
    pthread_mutex_unlock(&pool->lock);
    return loan;
}

void fab_loan_return(FabLoan *loan)
{
    FabPool *pool = loan->pool;
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    if (pool->count < MOST_SPARE)
        pool->spare[pool->count++] = loan->scratch;
    else
        fab_scratch_clear(&loan->scratch);
    pthread_mutex_unlock(&pool->lock);
    fab_pool_unref(pool);
    *loan = (FabLoan){0};
}
