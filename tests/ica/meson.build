ica_print = static_library('ica-print', 'print.c', dependencies: engine_dep)

foreach name : ['solver', 'separator']
  test('ica-' + name, executable('test-' + name, name + '.c',
      link_with: [engine_test_main, ica_print], dependencies: [engine_internal_dep, check_dep]),
    suite: 'ica', timeout: 600)
endforeach

ica_rig_deps = [engine_dep, check_dep, gst_deps, dependency('gstreamer-check-1.0')]
ica_rig = static_library('ica-rig', 'rig.c', '../engine/main.c', dependencies: ica_rig_deps)

foreach name : ['element', 'streams', 'threads']
  test('ica-' + name, executable('test-' + name, name + '.c',
      link_with: [ica_rig, ica_print], dependencies: ica_rig_deps),
    suite: name == 'threads' ? ['ica', 'threads'] : 'ica', env: test_env, depends: plugin, timeout: 600)
endforeach

executable('render-print', 'benchmarks/render.c', link_with: ica_print, dependencies: engine_dep)

ica_trial = static_library('ica-trial', 'trial.c', link_with: [ica_rig, ica_print],
  dependencies: [ica_rig_deps, meta_dep])
test('ica-detection', executable('test-detection', 'detection.c', link_with: ica_trial,
    dependencies: ica_rig_deps),
  suite: 'ica', env: test_env, depends: plugin, timeout: 600)
benchmark('ica-detection', executable('benchmark-detection', 'benchmarks/detection.c',
    link_with: ica_trial, dependencies: ica_rig_deps),
  suite: 'ica', env: test_env, depends: plugin, timeout: 600)

test('ica-command', executable('test-command', 'command.c', '../engine/main.c', link_with: ica_print,
    dependencies: [picture_dep, json_dep, check_dep]),
  suite: 'ica', env: {'FABRIC_INSPECT': program.full_path()}, depends: program, timeout: 600)

test('ica-script', find_program('script.sh'), suite: 'ica', env: test_env, depends: plugin,
  timeout: 600)
