engine_sources += files('forward.c', 'layers.c', 'model.c', 'tensor.c')
engine_sources += import('gnome').compile_resources('builtin-model', 'builtin.gresource.xml',
  c_name: 'fab_builtin')
vector_sources += files('resample.c')
