page_resources = import('gnome').compile_resources('page-resources', 'page.gresource.xml',
  c_name: 'fab_page')

program_sources += [files('csv.c', 'page.c', 'report.c', 'summary.c'), page_resources[0]]
program_deps += jansson_dep
command_names += 'report'
