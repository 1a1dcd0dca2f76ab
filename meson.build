project('fabricinspect', 'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu2x', 'buildtype=release', 'warning_level=2'])

# The language is C23, which Debian's meson knows as gnu2x.
cc = meson.get_compiler('c')
oldest = {'gcc': '16', 'clang': '22'}.get(cc.get_id(), '')
if oldest == '' or cc.version().version_compare('< ' + oldest)
  error('GCC 16 or clang 22 is needed, and this is', cc.get_id(), cc.version() + '. Name another in CC.')
endif
add_project_arguments(
  cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wformat=2',
    '-Wundef', '-Wvla', '-Wwrite-strings', '-Wno-unused-parameter', '-Wno-missing-field-initializers',
    '-Wno-pass-failed', '-fno-math-errno', '-fno-trapping-math', '-fopenmp-simd'),
  '-DFAB_VERSION="@0@"'.format(meson.project_version()),
  language: 'c')

root_include = include_directories('.')
glib_dep = dependency('gio-2.0', version: '>= 2.72')
math_dep = cc.find_library('m')
blas_deps = [dependency('openblas', include_type: 'system'), dependency('lapacke', include_type: 'system')]

subdir('engine')
if get_option('wheel')
  subdir_done()
endif

gst_deps = [
  dependency('gstreamer-1.0', version: '>= 1.20'),
  dependency('gstreamer-base-1.0'),
  dependency('gstreamer-video-1.0'),
]
subdir('elements')
subdir('gst-plugin')
subdir('pipelines')
subdir('tests')
