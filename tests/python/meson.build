# The module for the Python that runs the tests. wheel.sh installs it as a user does.
python_dep = dependency('python3', include_type: 'system', required: false, disabler: true)
python_module = shared_module('fabricinspect', python_sources,
  name_prefix: '',
  dependencies: [engine_dep, python_dep, dependency('gobject-2.0')],
  gnu_symbol_visibility: 'hidden')

module_env = pipeline_env
module_env.append('PYTHONPATH', meson.current_build_dir())

test('python', python,
  args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', files('test_module.py')],
  env: module_env, depends: [program, plugin, python_module], suite: 'python', timeout: 900)
