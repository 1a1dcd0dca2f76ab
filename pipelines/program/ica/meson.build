program_sources += files('separate.c', 'unmixing-file.c')
command_names += 'separate'
