element_sources += files('gatherer.c', 'icaseparate.c', 'input.c', 'muster.c', 'muster-events.c',
  'output.c', 'properties.c', 'values.c')
element_names += 'icaseparate'
