#!/usr/bin/env bash
# Inspects a network camera, such as rtsp://camera.example/stream.
#
# usage: rtsp.sh [OPTION...] URI [PROPERTY=VALUE...]
set -euo pipefail
# shellcheck source=pipelines/camera.sh
. "$(dirname "$(readlink -f "$0")")/camera.sh"

# TCP loses no packet, whose smear would look like a defect.
inspect --camera "rtspsrc $(property location "$input") protocols=tcp latency=200$settings
    ! application/x-rtp,media=video ! decodebin"
