analytics_dep = dependency('gstreamer-analytics-1.0', required: false)
analytics_args = analytics_dep.found() ? ['-DFAB_HAVE_ANALYTICS'] : []

# A library of its own, so that applications and the plugin register the same metas once.
meta_library = shared_library('fabricinspect-meta',
  'meta.c', 'moves.c', 'placement.c', 'publish.c', 'video.c',
  c_args: analytics_args,
  dependencies: [engine_dep, gst_deps, analytics_dep],
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-z,nodelete',
  soversion: 0,
  install: true,
  install_rpath: '$ORIGIN')

meta_dep = declare_dependency(link_with: meta_library, dependencies: [engine_dep, gst_deps])
