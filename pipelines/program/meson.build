# Each name is a subcommand, which is the function `int fab_command_NAME(int argc, char **argv)`.
program_sources = []
command_names = []
program_deps = [engine_dep, json_dep, gst_deps]

subdir('roll')
subdir('ica')
