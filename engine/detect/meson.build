engine_sources += files('calibration.c', 'cells.c', 'colour.c', 'decomposer.c', 'dust.c', 'edges.c', 'exposure.c',
  'extractor.c', 'features.c', 'fit.c', 'flat-field.c', 'learner.c', 'light.c', 'lines.c', 'outline.c',
  'paint.c', 'paint-raw.c', 'recipe.c', 'regions.c', 'rim.c', 'saliency.c', 'segmenter.c', 'selvedge.c', 'shading.c', 'sharpen.c',
  'standard.c', 'threshold.c', 'verdict.c')
vector_sources += files('cell-rows.c', 'colour-rows.c', 'likeness.c', 'map-rows.c')
engine_headers += ['detect/decomposer.h', 'detect/extractor.h', 'detect/learner.h',
  'detect/recipe.h', 'detect/segmenter.h', 'detect/verdict.h']
