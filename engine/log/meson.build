engine_sources += files('frame-log.c', 'roll-log.c', 'tally.c')
engine_headers += ['log/frame-log.h', 'log/roll-log.h', 'log/tally.h']
