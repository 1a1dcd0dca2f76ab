element_sources += files(
  'analyser.c', 'fields.c', 'gaps.c', 'lesson.c', 'loaded.c', 'messages.c', 'recipe-query.c', 'trace.c',
  'mcnnfeatures.c', 'lrdsaliency.c', 'optthreshold.c', 'defectlog.c', 'fabricinspect.c',
  'overlay/canvas.c', 'overlay/defectoverlay.c', 'overlay/lettering.c', 'overlay/painter.c',
  'source/fabrictestsrc.c', 'source/scenario.c', 'source/transport.c', 'source/truth.c')
element_names += ['mcnnfeatures', 'lrdsaliency', 'optthreshold', 'defectlog', 'defectoverlay',
  'fabricinspect', 'fabrictestsrc']
