vips_dep = dependency('vips', version: '>= 8.12', include_type: 'system')
picture_dep = declare_dependency(dependencies: [engine_dep, vips_dep.partial_dependency(links: true, link_args: true)],
  link_with: static_library('picture', 'media/picture.c', dependencies: [engine_dep, vips_dep]))

program_sources = files(
  'main.c', 'eval.c', 'learn.c', 'recipe.c', 'report.c', 'run.c', 'separate.c', 'train.c',
  'cli/command.c', 'cli/settings.c',
  'media/bus.c', 'media/connection.c', 'media/harness.c', 'media/inputs.c', 'media/labels.c',
  'media/recorder.c', 'media/source.c',
  'report/csv.c', 'report/page.c', 'report/summary.c',
  'runner/chain.c', 'runner/stream.c',
  'stills/batch.c', 'stills/faults.c', 'stills/jobs.c', 'stills/still.c', 'stills/unmixing-file.c')
pages = import('gnome').compile_resources('pages', 'report/page.gresource.xml', source_dir: 'report',
  c_name: 'fab_page')

# It holds the elements itself, so it works under any prefix with no plugin path set.
program = executable('fabric-inspect', program_sources, pages[0],
  objects: plugin.extract_all_objects(recursive: true),
  dependencies: [element_deps, picture_dep, dependency('gstreamer-app-1.0')],
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'))
