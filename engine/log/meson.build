engine_sources += files('frame-log.c', 'line-file.c', 'part.c', 'reader.c', 'roll-log.c', 'tally.c')
