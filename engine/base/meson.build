engine_sources += files('cpu.c', 'error.c', 'halve.c', 'image.c', 'numbers.c', 'pool.c', 'store.c', 'symmetric.c', 'workers.c')
vector_sources += files('image-rows.c', 'product.c')
engine_headers += ['base/api.h', 'base/error.h', 'base/image.h']
