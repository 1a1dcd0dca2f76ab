subdir('program')
