engine_sources += files('forward.c', 'layers.c', 'model.c', 'tensor.c')
vector_sources += files('resample.c', 'row-pairs.c')
