/* Large buffers that travel with a frame, and come back to be used again from any thread. */
#pragma once

#include "scratch.h"

typedef struct FabPool FabPool;
FabPool *fab_pool_new(void);
void fab_pool_unref(FabPool *pool);

/* It keeps its pool alive. */
typedef struct {
    FabPool *pool;
    FabScratch scratch;
} FabLoan;

FabLoan fab_pool_borrow(FabPool *pool);
void fab_loan_return(FabLoan *loan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabPool, fab_pool_unref)
