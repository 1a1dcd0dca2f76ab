engine_sources += files('camera.c', 'design.c', 'flaw.c', 'scatter.c', 'simulator.c', 'weave.c')
exact_sources += files('loom.c')
