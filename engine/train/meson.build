engine_sources += files('autoencoder.c', 'crop.c', 'example.c', 'labels.c', 'loss.c',
  'optimiser.c', 'pretraining.c', 'residual.c', 'shard.c', 'supply.c', 'trainer.c')
vector_sources += files('elementwise.c')
