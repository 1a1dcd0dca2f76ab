# Each test is one Check suite, run by main.c.
engine_test_deps = [engine_internal_dep, check_dep]
engine_test_main = static_library('engine-test-main', 'main.c', dependencies: engine_test_deps)
engine_test_tools = static_library('engine-test-tools',
  'forge.c', 'frame.c', 'plain-network.c', 'problem.c', 'rig.c', 'trials.c',
  dependencies: engine_test_deps)

engine_tests = ['workers', 'numbers', 'product', 'rows', 'network', 'matching', 'lowrank', 'lines', 'segmentation',
  'simulator', 'paper', 'files', 'fixtures', 'properties']
# These take seconds here, and would take an hour under an emulator.
if not meson.is_cross_build()
  engine_tests += ['gradients', 'training', 'flaws', 'coverage', 'adaptation', 'patterns', 'large-faults',
    'learning']
endif

threaded = ['engine', 'threads']
suites = {'workers': threaded, 'network': threaded, 'properties': threaded, 'training': 'long'}

foreach name : engine_tests
  test(name, executable('test-' + name, name + '.c',
      c_args: '-DFIXTURES="@0@"'.format(meson.current_source_dir() / 'fixtures'),
      link_with: [engine_test_main, engine_test_tools], dependencies: engine_test_deps),
    suite: suites.get(name, 'engine'),
    priority: name == 'files' ? 1 : 0, # the slowest under an emulator
    timeout: 600)
endforeach

executable('time-solvers', 'time-solvers.c', link_with: engine_test_tools,
  dependencies: engine_test_deps)

executable('ablate', 'ablate.c', dependencies: engine_internal_dep)

# fuzz.sh builds these.
foreach kind : cc.get_id() == 'clang' ? ['model', 'recipe'] : []
  executable('fuzz-' + kind, 'fuzz.c', c_args: '-DFORGE_USE=forge_use_' + kind,
    link_args: '-fsanitize=fuzzer', link_with: engine_test_tools, dependencies: engine_test_deps,
    build_by_default: false)
endforeach
