stand_ins = shared_module('gststandins', 'cameras.c', dependencies: [engine_dep, gst_deps])
stand_ins_dir = meson.current_build_dir()
