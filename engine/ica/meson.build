engine_sources += files('arrange.c', 'choice.c', 'colour-model.c', 'fastica.c', 'gradient.c', 'ica.c', 'matrix.c',
  'measures.c', 'mixture.c', 'names.c', 'projection.c', 'search.c', 'separator.c', 'spoilt.c', 'whitening.c')
vector_sources += files('projection-rows.c', 'sums.c')
