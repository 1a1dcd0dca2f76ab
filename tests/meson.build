check_dep = dependency('check')

subdir('engine')
subdir('elements')
subdir('pipelines')
subdir('benchmarks')
