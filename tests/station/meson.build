station_env = pipeline_env
station_env.append('PYTHONPATH', meson.project_source_root() / 'tests/roll')

foreach name : ['line', 'guard', 'shift']
  test('station-' + name, python,
    args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', files('test_@0@.py'.format(name))],
    env: station_env, depends: [program, plugin, stand_ins], suite: 'station', timeout: 900,
    is_parallel: get_option('b_sanitize') == 'none') # under one, a station needs every core
endforeach
