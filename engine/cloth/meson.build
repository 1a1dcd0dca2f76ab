engine_sources += files('camera.c', 'flaw.c', 'simulator.c', 'weave.c')
engine_headers += ['cloth/simulator.h']
