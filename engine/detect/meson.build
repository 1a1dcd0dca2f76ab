engine_sources += files('decomposer.c', 'extractor.c', 'learner.c', 'regions.c', 'segmenter.c',
  'verdict.c', 'colour.c',
  'frame/cells.c', 'frame/edges.c', 'frame/exposure.c', 'frame/light.c',
  'features/features.c', 'features/flat-field.c',
  'saliency/dust.c', 'saliency/fit.c', 'saliency/lines.c', 'saliency/paper.c', 'saliency/rim.c',
  'saliency/saliency.c', 'saliency/selvedge.c', 'saliency/shading.c', 'saliency/sparse.c',
  'saliency/standard.c', 'saliency/threshold.c',
  'segment/optimal.c', 'segment/outline.c', 'segment/refine.c',
  'recipe/file.c')
vector_sources += files('map-rows.c', 'colour-rows.c', 'frame/cell-rows.c', 'segment/copies.c')
engine_headers += ['detect/decomposer.h', 'detect/extractor.h', 'detect/learner.h',
  'detect/recipe.h', 'detect/segmenter.h', 'detect/verdict.h']
