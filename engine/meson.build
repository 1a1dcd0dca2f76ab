# Each subject adds its files to these lists. Vector sources are compiled once for each CPU level.
# So are exact ones, but with no fused multiply-add, so that each level gives the same bits.
engine_sources = []
vector_sources = []
exact_sources = []
engine_deps = [glib_dep, math_dep, blas_deps]

subdir('base')
subdir('cloth')
subdir('network')
subdir('lowrank')
subdir('travel')
subdir('detect')
subdir('draw')
subdir('train')
subdir('log')
subdir('roll')
subdir('ica')

cpu_levels = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  cpu_levels += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mfma'],
  }
endif

vector_libraries = []
foreach level, flags : cpu_levels
  foreach kind : [['vector', vector_sources, 'fast'], ['exact', exact_sources, 'off']]
    vector_libraries += static_library(kind[0] + '-' + level, kind[1],
      c_args: [flags, '-ffp-contract=' + kind[2], '-DFAB_CPU_SUFFIX=_' + level],
      include_directories: root_include,
      dependencies: engine_deps,
      gnu_symbol_visibility: 'hidden')
  endforeach
endforeach

if 'avx512' in cpu_levels
  vector_libraries += static_library('vector-vnni', 'network/convolve.c',
    c_args: [cpu_levels['avx512'], '-mavx512vnni', '-DFAB_CPU_SUFFIX=_vnni'],
    include_directories: root_include,
    dependencies: glib_dep,
    gnu_symbol_visibility: 'hidden')
endif

engine_static = static_library('engine', engine_sources,
  link_whole: vector_libraries,
  include_directories: root_include,
  dependencies: engine_deps,
  gnu_symbol_visibility: 'hidden')

# OpenBLAS starts threads when it loads, so whatever holds it must never be unloaded.
engine_library = shared_library('fabricinspect',
  link_whole: engine_static,
  dependencies: engine_deps,
  link_args: '-Wl,-z,nodelete',
  soversion: 0,
  build_by_default: not get_option('wheel'),
  install: not get_option('wheel'))

engine_dep = declare_dependency(link_with: engine_library, include_directories: root_include,
  dependencies: [glib_dep, math_dep])
# For tests and benchmarks that reach below the public interface.
engine_internal_dep = declare_dependency(link_with: engine_static, include_directories: root_include,
  dependencies: engine_deps)

subdir('python')
