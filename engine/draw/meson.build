engine_sources += files('canvas.c', 'lettering.c', 'overlay.c', 'pictures.c', 'placement.c')
