# benchmark.py builds these when it needs them. Only the loop for the CPU's peak gains from "native".
executable('time-network', 'time-network.c', dependencies: engine_internal_dep, build_by_default: false)
executable('time-inspector', 'time-inspector.c', dependencies: engine_dep, build_by_default: false)
