element_list = []
foreach name : element_names
  element_list += 'ELEMENT(@0@)'.format(name)
endforeach

plugin = shared_module('gstfabricinspect', 'plugin.c', element_sources,
  c_args: '-DFAB_ELEMENTS=' + ' '.join(element_list),
  dependencies: element_deps,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-z,nodelete',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..')

devenv = environment()
devenv.prepend('GST_PLUGIN_PATH_1_0', meson.current_build_dir())
meson.add_devenv(devenv)

# The headers include each other by relative paths, so they keep their folders.
fs = import('fs')
foreach header : engine_headers
  install_headers('..' / 'engine' / header, subdir: 'fabricinspect' / 'engine' / fs.parent(header))
endforeach
install_headers(meta_headers, subdir: 'fabricinspect' / 'elements' / 'meta')

pkgconfig = import('pkgconfig')
pkgconfig.generate(name: 'fabricinspect',
  description: 'The engine that finds defects in cloth',
  libraries: ['-L${libdir}', '-lfabricinspect'],
  requires: 'glib-2.0')
pkgconfig.generate(name: 'fabricinspect-meta',
  description: 'The results that the fabricinspect elements attach to buffers',
  libraries: ['-L${libdir}', '-lfabricinspect-meta'],
  requires: ['fabricinspect', 'gstreamer-video-1.0'])
