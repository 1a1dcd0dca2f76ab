engine_sources += files('float-rows.c', 'forward.c', 'layers.c', 'model.c', 'probe.c', 'raster.c', 'rounding.c', 'tensor.c')
vector_sources += files('convolve.c', 'resample-bytes.c', 'resample.c')
