subdir('stand-ins')

pipeline_env = environment({
  'GST_PLUGIN_PATH_1_0': meson.project_build_root() / 'gst-plugin:' + stand_ins_dir,
  'GST_REGISTRY_1_0': meson.current_build_dir() / 'registry.bin',
  'PYTHONPATH': meson.current_source_dir(),
  'PYTHONDONTWRITEBYTECODE': '1',
  # The tests' servers are on loopback.
  'GIO_USE_PROXY_RESOLVER': 'dummy',
})
# gst-launch loads the sanitizer late, with our plugin. Unless libstdc++ is there first, plugins in
# C++ then mix its `new` with the sanitizer's `delete`.
if get_option('b_sanitize').contains('address')
  pipeline_env.set('LD_PRELOAD', 'libstdc++.so.6')
endif
pipeline_env.prepend('PATH', meson.project_build_root() / 'pipelines/program')

# The distribution's Python, since that is the one with GStreamer's bindings.
python = find_program('/usr/bin/python3', 'python3', required: false, disabler: true)

# The cameras' tests mostly wait, each in a network of its own.
side_by_side = get_option('b_sanitize') == 'none' ? ['-n', '3'] : []

# The suite `system` caps memory, which sanitizers cannot live with.
foreach name, suites : {
  'stills': [], 'files': [], 'training': [], 'streams': [], 'cameras': [], 'docs': [],
  'recipes': [], 'process': [], 'makers': [], 'mqtt': [],
  'limits': ['system'], 'install': ['long'],
}
  test(name, python,
    args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', files('test_@0@.py'.format(name)),
      name == 'cameras' ? side_by_side : []],
    env: pipeline_env, depends: [program, plugin, stand_ins], suite: name == 'install' ? suites : ['pipelines'] + suites, timeout: 900,
    is_parallel: name != 'cameras')
endforeach
