# Each name is a subcommand, which is the function `int fab_command_NAME(int argc, char **argv)`.
vips_dep = dependency('vips', version: '>= 8.12', include_type: 'system')
picture_dep = declare_dependency(dependencies: [engine_dep, vips_dep.partial_dependency(links: true, link_args: true)],
  link_with: static_library('picture', 'picture.c', dependencies: [engine_dep, vips_dep]))

program_sources = files(
  'bus.c', 'chain.c', 'command.c', 'eval.c', 'feed.c', 'inlet.c', 'inputs.c', 'labels.c', 'lanes.c',
  'learn.c', 'main.c', 'faults.c', 'recipe.c', 'recorder.c', 'run.c', 'run-stills.c', 'run-stream.c', 'settings.c', 'source.c',
  'still.c', 'train.c')
command_names = ['learn', 'recipe', 'run', 'train', 'eval']
program_deps = [element_deps, picture_dep, dependency('gstreamer-app-1.0')]

subdir('roll')
subdir('ica')

command_list = []
foreach name : command_names
  command_list += 'COMMAND(@0@)'.format(name)
endforeach

# It holds the elements itself, so it works under any prefix with no plugin path set.
program = executable('fabric-inspect', program_sources,
  objects: plugin.extract_all_objects(recursive: true),
  c_args: '-DFAB_COMMANDS=' + ' '.join(command_list),
  dependencies: program_deps,
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'))
