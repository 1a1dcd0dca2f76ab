# benchmark.py builds these when it needs them. Only the loop for the CPU's peak gains from "native".
executable('time-network', 'time-network.c',
  c_args: ['-ffp-contract=fast', meson.is_cross_build() ? [] : cc.get_supported_arguments('-march=native')],
  dependencies: engine_internal_dep,
  build_by_default: false)
executable('time-inspector', 'time-inspector.c', dependencies: engine_dep, build_by_default: false)
