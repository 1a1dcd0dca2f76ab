if import('fs').size('../detect/meson.build') > 0
  engine_sources += files('frame-log.c', 'roll-log.c', 'tally.c')
endif
engine_headers += ['log/frame-log.h', 'log/roll-log.h', 'log/tally.h']
