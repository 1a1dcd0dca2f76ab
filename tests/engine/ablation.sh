#!/usr/bin/env bash
# Measures what each part of the method is worth. SCORER takes `--program COMMAND` and prints its
# means last. Models are kept in build/ablation.
#
#   tests/engine/ablation.sh SCORER...
set -euo pipefail
build=$(dirname "$0")/../../build
program=$build/pipelines/program/fabric-inspect
models=$build/ablation

# The scorer calls back here as: --with OPTIONS COMMAND ARGUMENTS...
if [[ ${1-} == --with ]]; then
    read -ra options <<<"$2"
    shift 2
    [[ $1 == run || ${options[0]} == --model ]] || options=()
    exec "$program" "$@" "${options[@]}"
fi

scorer=("$@")
row() {
    printf '%-22s' "$1"
    "${scorer[@]}" --program "$0 --with '$2'" | tail -n 1
}

mkdir -p "$models"
row built-in "--sensitivity 1"
# With next to no weight on the sparse part, it is all of each whitened block.
row plain-covariance "--lambda 0.001"
for step in matches light ripple network grounds rim lines shade texture colour speck selvedge dust \
    refine; do
    FABRICINSPECT_WITHOUT=$step row "no-$step" "--sensitivity 1"
done
for name in hand-made whole without-{2,4,8,16,32}; do
    [[ -e $models/$name ]] || "$build/tests/engine/ablate" "$name" "$models/$name"
    row "$name" "--model $models/$name"
done
[[ -e $models/no-pretraining ]] || "$program" train --pretraining-steps 0 -o "$models/no-pretraining"
row no-pretraining "--model $models/no-pretraining"
