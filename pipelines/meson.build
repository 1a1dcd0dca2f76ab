subdir('program')

scripts_dir = get_option('datadir') / 'fabricinspect'
install_data('aravis.sh', 'v4l2.sh', 'rtsp.sh', 'file.sh', 'separate.sh', 'camera.sh', 'common.sh',
  install_dir: scripts_dir)

install_man('../gst-plugin/packaging/fabric-inspect.1')
install_data('../gst-plugin/packaging/fabric-inspect.bash', rename: 'fabric-inspect',
  install_dir: get_option('datadir') / 'bash-completion/completions')
