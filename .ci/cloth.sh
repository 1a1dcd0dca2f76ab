#!/usr/bin/env bash
# Scores the build on the real cloth in ../shared, and fails if a mean has fallen. The limits are
# those of docs/accuracy.md, less what another CPU's rounding can move.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=pipelines/packages.sh
. pipelines/packages.sh

if [[ ! -e ../shared/score.py || ! -d ../shared/data ]]; then
    echo "Skipped: there is no real cloth in ../shared."
    exit
fi

install_packages jq python3-numpy python3-pil python3-scipy
build_in build
/usr/bin/python3 ../shared/score.py --json --program build/pipelines/program/fabric-inspect \
    ../shared/data/{aitex-0{1,2,3,6},hku-{dot,star},hsst-stains,itd-0{6,8,9},tilda-c{1r1,2r2}} |
    jq --exit-status '.mean | debug
        | .found >= 0.915 and .alarms <= 0.06 and .image >= 0.98 and .f1 >= 0.47'
