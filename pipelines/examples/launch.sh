#!/bin/sh
# Plain gst-launch lines to copy. `fabric-inspect run` adds reconnection, rolls and reports.
#
#   ./launch.sh aravis|v4l2|rtsp|file CAMERA_OR_VIDEO    writes frames.jsonl and annotated.mkv
leaky=downstream # a camera cannot wait, and may take its memory back
case $1 in
aravis) set -- aravissrc camera-name="$2" do-timestamp=true ! video/x-raw,format=GRAY8 ;;
v4l2) set -- v4l2src device="$2" ! decodebin ;;
rtsp) set -- rtspsrc location="$2" protocols=tcp ! application/x-rtp,media=video ! decodebin ;;
file) leaky=no && set -- filesrc location="$2" ! decodebin async-handling=true ! video/x-raw ;;
*) sed -n '4s/^# */usage: /p' "$0" >&2 && exit 2 ;;
esac
[ ! -e annotated.mkv ] || { echo "annotated.mkv exists" >&2 && exit 1; }

exec gst-launch-1.0 -e "$@" ! queue max-size-buffers=8 max-size-bytes=0 leaky=$leaky \
    ! videoconvert ! fabricinspect log=frames.jsonl ! videoconvert ! jpegenc ! matroskamux \
    ! filesink async=false buffer-mode=unbuffered location=annotated.mkv
