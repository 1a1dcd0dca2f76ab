# GStreamer's check library has its own copy of Check.
rig_deps = [meta_dep, json_dep, analytics_dep, dependency('gstreamer-check-1.0')]
rig_args = ['-DFIXTURES="@0@"'.format(meson.current_source_dir()), analytics_args]
rig = static_library('rig', 'main.c', 'rig.c', dependencies: rig_deps)

# ThreadSanitizer cannot follow a fork, and OpenBLAS has threads by then.
unforked_env = test_env
unforked_env.set('CK_FORK', 'no')

foreach name : ['chain', 'log', 'metas', 'overlay', 'pictures', 'recipes', 'source', 'streams', 'threads']
  test(name, executable('test-' + name, name + '.c', c_args: rig_args, link_with: rig, dependencies: rig_deps),
    suite: name == 'threads' ? 'threads' : 'elements', env: name == 'threads' ? unforked_env : test_env,
    depends: plugin, timeout: 900)
endforeach

executable('soak', 'soak.c', dependencies: meta_dep)

foreach name : ['c', 'python']
  test('example-' + name, find_program('examples.sh'), args: [name, meson.project_build_root()],
    suite: 'examples', env: test_env, depends: [plugin, program], timeout: 120)
endforeach
