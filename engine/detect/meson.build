engine_sources += files('decomposer.c', 'extractor.c', 'learner.c', 'map.c', 'recipe.c', 'regions.c',
  'segmenter.c', 'steps.c', 'verdict.c',
  'frame/capture.c', 'frame/cells.c', 'frame/edges.c', 'frame/exposure.c', 'frame/light.c',
  'frame/shade.c', 'frame/web.c',
  'expected/difference.c', 'expected/expectation.c', 'expected/histogram.c', 'expected/history.c',
  'expected/keys.c', 'expected/memory.c', 'expected/pattern.c', 'expected/predict.c',
  'expected/repeats.c', 'expected/sheet.c',
  'features/features.c', 'features/flat-field.c',
  'saliency/confirm.c', 'saliency/differences.c', 'saliency/dust.c', 'saliency/fit.c',
  'saliency/grounds.c', 'saliency/lines.c', 'saliency/paper.c', 'saliency/rim.c', 'saliency/saliency.c',
  'saliency/score.c', 'saliency/selvedge.c', 'saliency/shading.c', 'saliency/sparse.c',
  'saliency/standard.c', 'saliency/threshold.c',
  'segment/optimal.c', 'segment/outline.c', 'segment/refine.c',
  'recipe/batch.c', 'recipe/calibrate.c', 'recipe/file.c', 'recipe/plant.c', 'recipe/survey.c')
vector_sources += files('map-rows.c', 'frame/capture-rows.c', 'frame/cell-rows.c',
  'expected/blend.c', 'expected/difference-rows.c', 'expected/match.c', 'expected/sheet-rows.c',
  'features/flat-rows.c', 'segment/copies.c')
engine_headers += ['detect/decomposer.h', 'detect/extractor.h', 'detect/learner.h',
  'detect/recipe.h', 'detect/segmenter.h', 'detect/verdict.h']
