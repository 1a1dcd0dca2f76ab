jansson_dep = dependency('jansson', version: '>= 2.13')

engine_sources += files('alarms.c', 'align.c', 'assess.c', 'bars.c', 'course.c', 'cuts.c', 'grade.c', 'merge.c',
  'prints.c', 'roll.c', 'snapshot.c', 'tone.c', 'tracker.c', 'tracks.c',
  'watch.c')
engine_deps += [jansson_dep, dependency('libturbojpeg')]
