element_sources += files('defecttracker.c', 'properties.c')
element_names += 'defecttracker'
element_deps += jansson_dep
