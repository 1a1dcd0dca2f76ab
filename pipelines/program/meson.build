# Each name is a subcommand, which is the function `int fab_command_NAME(int argc, char **argv)`.
vips_dep = dependency('vips', version: '>= 8.12', include_type: 'system')
picture_dep = declare_dependency(dependencies: [engine_dep, vips_dep.partial_dependency(links: true, link_args: true)],
  link_with: static_library('picture', 'picture.c', dependencies: [engine_dep, vips_dep]))

program_sources = files('command.c', 'main.c')
command_names = []
program_deps = [engine_dep, picture_dep, json_dep, gst_deps]

subdir('roll')
subdir('ica')

command_list = []
foreach name : command_names
  command_list += 'COMMAND(@0@)'.format(name)
endforeach

program = executable('fabric-inspect', program_sources,
  c_args: '-DFAB_COMMANDS=' + ' '.join(command_list),
  dependencies: program_deps,
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'))
