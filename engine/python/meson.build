python_sources = files('arrays.c', 'inspector.c', 'module.c', 'recipe.c', 'result.c', 'separate.c')

if get_option('wheel')
  # The extension is the package's __init__, so that its stubs can lie beside it.
  wheel_python = import('python').find_installation(pure: false)
  wheel_python.extension_module('__init__', python_sources,
    dependencies: engine_internal_dep,
    install: true, subdir: 'fabricinspect')
  wheel_python.install_sources('__init__.pyi', 'py.typed', subdir: 'fabricinspect')
endif
