engine_sources += files('blas.c', 'cores.c', 'cpu.c', 'error.c', 'explain.c', 'image.c', 'numbers.c', 'pool.c', 'store.c', 'symmetric.c', 'workers.c')
vector_sources += files('image-rows.c', 'product.c')
