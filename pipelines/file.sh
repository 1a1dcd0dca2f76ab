#!/usr/bin/env bash
# Inspects every frame of a video file.
#
# usage: file.sh [OPTION...] VIDEO [PROPERTY=VALUE...]
set -euo pipefail
# shellcheck source=pipelines/camera.sh
. "$(dirname "$(readlink -f "$0")")/camera.sh"

[[ $settings ]] || inspect -- "$input"
inspect --camera "filesrc $(property location "$input")$settings ! decodebin"
