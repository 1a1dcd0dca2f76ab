json_dep = dependency('json-glib-1.0', required: get_option('tests'))
check_dep = dependency('check', required: get_option('tests'))
if not check_dep.found() or not json_dep.found()
  subdir_done()
endif

# Tests see this build's plugin through a registry of their own.
test_env = environment({
  'GST_PLUGIN_PATH_1_0': meson.project_build_root() / 'gst-plugin',
  'GST_REGISTRY_1_0': meson.current_build_dir() / 'registry.bin',
})

# The suite `long` runs only when asked for.
add_test_setup('usual', exclude_suites: ['long'], is_default: true)

subdir('engine')
subdir('elements')
subdir('pipelines')
subdir('ica')
subdir('roll')
subdir('station')
subdir('python')
subdir('benchmarks')
