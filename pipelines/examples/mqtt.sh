#!/bin/bash
# Publishes a stream's events to an MQTT broker: every line of the log but those of clean frames.
#
#   ./mqtt.sh HOST PORT TOPIC fabrictestsrc num-buffers=100
set -euo pipefail

if (($# < 4)); then
    echo "usage: $0 HOST PORT TOPIC SOURCE..." >&2
    exit 2
fi

gst-launch-1.0 -e --no-fault "${@:4}" \
    ! fabricinspect overlay=false log=/dev/fd/3 ! fakesink 3>&1 >&2 |
    jq --compact-output --unbuffered 'select(.inspected != true or .defects != [])' |
    mosquitto_pub --host "$1" --port "$2" --topic "$3" --qos 1 --stdin-line
