#!/usr/bin/env bash
# Inspects a GigE Vision or USB3 Vision camera, named by its address or as arv-tool-0.8 lists it.
#
# usage: aravis.sh [OPTION...] CAMERA [PROPERTY=VALUE...]
set -euo pipefail
# shellcheck source=pipelines/camera.sh
. "$(dirname "$(readlink -f "$0")")/camera.sh"

# Stamped by its own clock, a camera would drift against the PC's until frames were lost.
elements="aravissrc $(property camera-name "$input") do-timestamp=true$settings ! ${caps:-video/x-raw,format=GRAY8}"
[[ $caps != video/x-bayer* ]] || elements+=' ! bayer2rgb'
inspect --camera "$elements"
