engine_sources += files('correlator.c', 'matcher.c', 'odometer.c')
vector_sources += files('fourier.c')
