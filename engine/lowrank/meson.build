engine_sources += files('alm.c', 'fast.c', 'spread.c')
vector_sources += files('sparse-lengths.c')
