#!/usr/bin/env bash
# pipelines/separate.sh, on a video with sound and an awkward name.
set -euxo pipefail
separate=$(readlink -f "$(dirname "$0")/../../pipelines/separate.sh")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

# The bytes that a video's frames come to, at one a pixel.
pixels_in() {
    gst-launch-1.0 -q fdsrc ! matroskademux ! jpegdec ! videoconvert ! video/x-raw,format=GRAY8 \
        ! fdsink <"$1" | wc -c
}

video='a "é" 100%d!.MKV'
gst-launch-1.0 -q videotestsrc num-buffers=5 ! video/x-raw,width=64,height=48 ! jpegenc \
    ! matroskamux name=mux ! filesink location=plain.mkv audiotestsrc num-buffers=5 ! mux.
cp plain.mkv "$video"

"$separate" -o 'all %d!.mkv' "$video" algorithm=extended-infomax
(($(pixels_in 'all %d!.mkv') == 5 * 3 * 64 * 48))

"$separate" -b -o best.mkv "$video" plain.mkv >told 2>&1
grep 'only 1 of 2 components' told
(($(pixels_in best.mkv) == 5 * 64 * 48))

"$separate" -o plain.mkv "$video" && exit 1
cmp plain.mkv "$video"
"$separate" -o none.mkv "$video" algorithm=jade && exit 1
[[ ! -e none.mkv ]]
