# benchmark.py builds this when it needs it. Only its loop for the CPU's peak gains from "native".
executable('time-network', 'time-network.c',
  c_args: ['-ffp-contract=fast', meson.is_cross_build() ? [] : cc.get_supported_arguments('-march=native')],
  dependencies: engine_internal_dep,
  build_by_default: false)
