#!/usr/bin/env bash
# Frames a second of icaseparate at 1080p through gst-launch, beside the source's own rate. The
# source reads eight frames of printed cloth in a loop; the time includes starting up.
#
# usage: stream.sh [BUILD]
set -euo pipefail
build=${1:-$(dirname "$0")/../../../build}
export GST_PLUGIN_PATH=$build/gst-plugin
frames=400
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# store NAME FORMAT [FILTER...]
store() {
    gst-launch-1.0 -q filesrc location="$folder/print" \
        ! rawvideoparse format=rgb width=1920 height=1080 ! "${@:3}" ${3:+!} videoconvert \
        ! "video/x-raw,format=$2" ! multifilesink location="$folder/$1-%d"
}

# source_of NAME FORMAT
source_of() {
    echo "multifilesrc location=$folder/$1-%d loop=true num-buffers=$frames" \
        "caps=video/x-raw,format=$2,width=1920,height=1080,framerate=120/1"
}

rate() {
    local start words
    read -ra words <<<"$*"
    start=$(date +%s%N)
    gst-launch-1.0 -q "${words[@]}" || { echo failed && return; }
    echo $((frames * 1000000000 / ($(date +%s%N) - start)))
}

"$build/tests/ica/render-print" >"$folder/print"
echo '| Input | Settings | Frames/s | Source alone |'
echo '|---|---|---|---|'
for format in RGB BGRx I420; do
    store $format $format
    source=$(source_of $format $format)
    echo "| $format | | $(rate "$source ! icaseparate ! fakesink") | $(rate "$source ! fakesink") |"
done
for setting in algorithm={infomax,extended-infomax,natural-gradient} side-by-side=true threads=1; do
    echo "| RGB | \`$setting\` | $(rate "$(source_of RGB RGB) ! icaseparate $setting ! fakesink") | |"
done
for format in GRAY8 GRAY16_LE; do
    sources=''
    for i in 0 1 2; do
        store "grey$i" $format icaseparate component=$i
        sources+="$(source_of "grey$i" $format) ! ica. "
    done
    echo "| 3 × $format | | $(rate "icaseparate name=ica ! fakesink $sources")" \
        "| $(rate "${sources//ica. /fakesink }") |"
done
