/* OpenBLAS asks for its working memory again and again, for ever, if there is none to be had. */
#pragma once

#include "api.h"

#define FAB_BLAS_BUFFER ((gsize)129 << 20) /* bytes of address space, for each call at one time */
#define FAB_MOST_BLAS_BUFFERS 16

/* Has it take that memory now, which it then keeps. */
FAB_API void fab_blas_reserve(int buffers);
