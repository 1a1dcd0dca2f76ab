engine_sources += files('cpu.c', 'error.c', 'image.c', 'workers.c')
engine_headers += ['base/api.h', 'base/error.h', 'base/image.h']
vector_sources += files('image-rows.c')
