subdir('program')

scripts_dir = get_option('datadir') / 'fabricinspect'
install_data('aravis.sh', 'v4l2.sh', 'rtsp.sh', 'file.sh', 'camera.sh', 'common.sh',
  install_dir: scripts_dir)
