# Each test is one Check suite, run by main.c.
engine_test_deps = [engine_internal_dep, check_dep]
engine_test_main = static_library('engine-test-main', 'main.c', dependencies: engine_test_deps)
engine_test_tools = static_library('engine-test-tools', 'plain-network.c', 'problem.c', 'frame.c', 'rig.c',
  dependencies: engine_test_deps)

foreach name, suites : {
  'workers': ['threads'], 'numbers': [], 'product': [], 'rows': [], 'network': ['threads'],
  'gradients': [], 'lowrank': [], 'segmentation': [], 'paper': [],
}
  test(name, executable('test-' + name, name + '.c',
      link_with: [engine_test_main, engine_test_tools], dependencies: engine_test_deps),
    suite: ['engine'] + suites, timeout: 600)
endforeach

executable('time-solvers', 'time-solvers.c', link_with: engine_test_tools,
  dependencies: engine_test_deps)
