ica_print = static_library('ica-print', 'print.c', dependencies: engine_dep)

foreach name : ['solver', 'separator']
  test('ica-' + name, executable('test-' + name, name + '.c',
      link_with: [engine_test_main, ica_print], dependencies: [engine_internal_dep, check_dep]),
    suite: 'ica', timeout: 600)
endforeach
