element_sources += files('analyser.c', 'fields.c', 'gaps.c')
