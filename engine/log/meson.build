engine_sources += files('frame-log.c', 'part.c', 'reader.c', 'roll-log.c', 'tally.c')
