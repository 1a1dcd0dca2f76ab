subdir('meta')

element_sources = files(
  'common/analyser.c', 'common/fields.c', 'common/file-property.c', 'common/gaps.c', 'common/messages.c',
  'common/trace.c',
  'inspect/mcnnfeatures.c', 'inspect/lrdsaliency.c', 'inspect/optthreshold.c', 'inspect/defectlog.c',
  'inspect/defectoverlay.c', 'inspect/fabricinspect.c', 'inspect/learning.c', 'inspect/recipe-query.c',
  'roll/defecttracker.c', 'roll/properties.c',
  'source/fabrictestsrc.c', 'source/scenario.c', 'source/transport.c', 'source/truth.c',
  'ica/aggregator.c', 'ica/collector.c', 'ica/collector-events.c', 'ica/icaseparate.c', 'ica/input.c',
  'ica/output.c', 'ica/properties.c', 'ica/values.c')
element_deps = [meta_dep, jansson_dep]
