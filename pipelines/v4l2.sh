#!/usr/bin/env bash
# Inspects a Video4Linux camera, such as /dev/video0.
#
# usage: v4l2.sh [OPTION...] DEVICE [PROPERTY=VALUE...]
set -euo pipefail
# shellcheck source=pipelines/camera.sh
. "$(dirname "$(readlink -f "$0")")/camera.sh"

inspect --camera "v4l2src $(property device "$input")$settings ! ${caps:-video/x-raw;image/jpeg} ! decodebin"
