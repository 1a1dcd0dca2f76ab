#!/usr/bin/env bash
# Inspects every frame of a video file.
#
# usage: file.sh [OPTION...] VIDEO [PROPERTY=VALUE...]
set -euo pipefail
# shellcheck source=pipelines/camera.sh
. "$(dirname "$(readlink -f "$0")")/camera.sh"
parse_arguments "$@"

inspect_file filesrc "$(property location "$input")" ! "${decode[@]}" ! 'video/x-raw'
