# Every file here is one Check suite, run by main.c.
engine_test_main = static_library('engine-test-main', 'main.c',
  dependencies: [engine_internal_dep, check_dep])

foreach name : ['workers']
  test(name, executable('test-' + name, name + '.c', link_with: engine_test_main,
      dependencies: [engine_internal_dep, check_dep]),
    suite: 'engine', timeout: 600)
endforeach
