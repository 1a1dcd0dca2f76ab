roll_rig = static_library('roll-rig', 'rig.c', dependencies: [engine_internal_dep, check_dep])

foreach name : ['travel', 'defects', 'cameras', 'logs']
  test('roll-' + name, executable('test-' + name, name + '.c',
      link_with: [engine_test_main, roll_rig],
      dependencies: [engine_internal_dep, check_dep]),
    suite: 'roll', timeout: 600)
endforeach
