#!/usr/bin/env bash
# As root: clones the last commit into a minimal Debian of its own, and runs the README's two
# commands there. They must install for themselves all that they need but a recent compiler.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=pipelines/packages.sh
. pipelines/packages.sh
install_packages git mmdebstrap

# shellcheck source=/dev/null disable=SC2016 # mmdebstrap gives each hook the root as $1
mmdebstrap --variant=minbase --include=clang-22 --format=null \
    --customize-hook='echo 127.0.0.1 localhost >"$1/etc/hosts"' \
    --customize-hook='git clone --quiet --no-local . "$1/clone"' \
    --customize-hook='chroot "$1" env -i PATH=/usr/sbin:/usr/bin HOME=/root CC=clang-22 \
        sh -ec "cd /clone; pipelines/demo.sh; tests/run.sh"' \
    "$(. /etc/os-release && echo "$VERSION_CODENAME")"
