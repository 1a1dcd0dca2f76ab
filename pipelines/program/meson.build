vips_dep = dependency('vips', version: '>= 8.12', include_type: 'system')
tiff_dep = dependency('libtiff-4')
picture_dep = declare_dependency(dependencies: [engine_dep, tiff_dep,
    vips_dep.partial_dependency(links: true, link_args: true)],
  link_with: static_library('picture', 'media/picture.c', dependencies: [engine_dep, tiff_dep, vips_dep]))

program_sources = files(
  'main.c', 'check.c', 'eval.c', 'learn.c', 'recipe.c', 'report.c', 'run.c', 'separate.c', 'station.c', 'train.c',
  'cli/command.c', 'cli/process.c', 'cli/settings.c',
  'line/encoder.c', 'line/listener.c', 'line/modbus.c', 'line/mqtt.c',
  'media/aravis.c', 'media/bus.c', 'media/cameras.c', 'media/connection.c', 'media/frames.c',
  'media/harness.c', 'media/inputs.c', 'media/labels.c', 'media/recorder.c', 'media/source.c',
  'report/csv.c', 'report/page.c', 'report/report.c', 'report/summary.c',
  'runner/chain.c', 'runner/options.c', 'runner/runner.c', 'runner/stream.c',
  'station/articles.c', 'station/cameras.c', 'station/database.c', 'station/guard.c', 'station/history.c',
  'station/learning.c', 'station/marks.c', 'station/open-roll.c', 'station/recordings.c', 'station/request.c',
  'station/review.c', 'station/rolls.c', 'station/server.c', 'station/station.c', 'station/status.c',
  'stills/batch.c', 'stills/faults.c', 'stills/jobs.c', 'stills/still.c', 'stills/unmixing-file.c')
pages = import('gnome').compile_resources('pages', 'pages.gresource.xml', c_name: 'fab_page')

# It holds the elements itself, so it works under any prefix with no plugin path set.
program = executable('fabric-inspect', program_sources, pages[0],
  objects: plugin.extract_all_objects(recursive: true),
  dependencies: [element_deps, picture_dep, dependency('gstreamer-app-1.0'),
    dependency('libmosquitto'), dependency('libmodbus', include_type: 'system'), dependency('sqlite3'),
    dependency('libsoup-3.0', version: '>= 3.2', include_type: 'system')],
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'))
