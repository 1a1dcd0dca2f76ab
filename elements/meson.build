# Each folder adds its files, and the names that it gave to GST_ELEMENT_REGISTER_DEFINE.
element_sources = []
element_names = []
element_deps = [engine_dep, gst_deps]

subdir('meta')
subdir('inspect')
subdir('roll')
subdir('ica')
