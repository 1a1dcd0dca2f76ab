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
