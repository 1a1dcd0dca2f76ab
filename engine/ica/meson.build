engine_sources += files('arrange.c', 'brush.c', 'choice.c', 'familiar.c', 'fastica.c', 'gradient.c', 'ica.c',
  'matrix.c', 'measures.c', 'mixture.c', 'names.c', 'search.c', 'separator.c', 'spoilt.c', 'whitening.c')
engine_headers += ['ica/ica.h', 'ica/separator.h']
vector_sources += files('paint.c', 'sums.c')
