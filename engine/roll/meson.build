jansson_dep = dependency('jansson', version: '>= 2.13')

engine_sources += files('alarms.c', 'align.c', 'assess.c', 'correlator.c', 'course.c', 'grade.c', 'matcher.c', 'merge.c',
  'odometer.c', 'part.c', 'reader.c', 'roll.c', 'snapshot.c', 'tracker.c', 'tracks.c')
vector_sources += files('fourier.c')
engine_headers += ['roll/roll.h', 'roll/tracker.h']
engine_deps += [jansson_dep, dependency('libturbojpeg')]
