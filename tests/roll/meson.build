roll_rig = static_library('roll-rig', 'rig.c', dependencies: [engine_internal_dep, check_dep])

foreach name : ['travel', 'defects', 'cameras', 'logs', 'cuts']
  test('roll-' + name, executable('test-' + name, name + '.c',
      link_with: [engine_test_main, roll_rig],
      dependencies: [engine_internal_dep, check_dep]),
    suite: 'roll', timeout: 600)
endforeach

test('roll-element', executable('test-element', 'element.c', link_with: rig,
    dependencies: [rig_deps, engine_dep]),
  suite: ['roll', 'threads'], env: test_env, depends: plugin, timeout: 900)

foreach name : ['report', 'page', 'rolls', 'ruined']
  test('roll-' + name, python,
    args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider',
      files('test_@0@.py'.format(name))],
    env: pipeline_env, depends: [program, plugin], suite: name == 'rolls' ? 'long' : 'roll',
    timeout: 900)
endforeach
