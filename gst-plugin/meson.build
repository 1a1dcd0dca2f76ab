plugin = shared_module('gstfabricinspect', 'plugin.c', element_sources,
  dependencies: element_deps,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-z,nodelete',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..')

devenv = environment()
devenv.prepend('GST_PLUGIN_PATH_1_0', meson.current_build_dir())
meson.add_devenv(devenv)

# Those that the manual names, and what they include. They find each other by relative paths.
foreach folder, headers : {
  'elements/meta': ['meta', 'placement'],
  'engine/base': ['api', 'error', 'image'],
  'engine/detect': ['condition', 'decomposer', 'extractor', 'inspector', 'learner', 'recipe', 'segmenter',
    'verdict'],
  'engine/draw': ['placement'],
  'engine/log': ['frame-log'],
  'engine/network': ['model'],
}
  foreach header : headers
    install_headers('..' / folder / header + '.h', subdir: 'fabricinspect' / folder)
  endforeach
endforeach

pkgconfig = import('pkgconfig')
pkgconfig.generate(name: 'fabricinspect',
  description: 'The engine that finds defects in cloth',
  libraries: ['-L${libdir}', '-lfabricinspect'],
  requires: 'glib-2.0')
pkgconfig.generate(name: 'fabricinspect-meta',
  description: 'The results that the fabricinspect elements attach to buffers',
  libraries: ['-L${libdir}', '-lfabricinspect-meta'],
  requires: ['fabricinspect', 'gstreamer-video-1.0'])
