#!/usr/bin/env bash
# Records the independent components of a colour video, or of several videos taken in step.
#
# usage: separate.sh [-o FILE | -v] [-b] VIDEO... [PROPERTY=VALUE...]
#
#   -o FILE  the Matroska file to write (components.mkv); it must not exist yet
#   -v       show the components in a window instead
#   -b       only the component that is best for finding defects, not all side by side
#
# Each PROPERTY=VALUE goes to the icaseparate element: algorithm=extended-infomax components=2
set -euo pipefail
# shellcheck source=pipelines/common.sh
. "$(dirname "$(readlink -f "$0")")/common.sh"

usage() {
    sed -n '2,/^[^#]/s/^# \?//p' "$0"
}

# If a pipeline finishes prerolling on a streaming thread, GStreamer 1.22 now and then loses the end
# of the stream, and gst-launch waits for ever. With this and async=false on the sink, none does.
decode=(decodebin async-handling=true)

file=components.mkv view='' all=true
while getopts o:vbh option; do
    case $option in
    o) file=$OPTARG ;;
    v) view=yes ;;
    b) all=false ;;
    h) usage && exit ;;
    *) exit 2 ;;
    esac
done
shift $((OPTIND - 1))

sources=() settings=() count=0
for word; do
    if [[ -f $word ]]; then
        sources+=(filesrc "$(property location "$word")" ! "${decode[@]}" ! 'video/x-raw'
            ! videoconvert ! queue max-size-buffers=2 ! "ica.sink_$((count++))")
    elif [[ $word =~ ^[a-z-]+= ]]; then
        settings+=("$(property "${word%%=*}" "${word#*=}")")
    else
        fail "there is no video $word"
    fi
done
((count)) || { usage >&2 && exit 2; }
[[ $view || ! -e $file ]] || fail "$file exists: choose another name with -o"

# JPEG frames in unbuffered Matroska are readable up to the last one, even after kill -9.
output=('video/x-raw,format=GRAY8' ! jpegenc quality=90 ! matroskamux
    ! filesink async=false buffer-mode=unbuffered "$(property location "$file")")
[[ ! $view ]] || output=(autovideosink)

# An empty file would stand in the way of the next try.
trap '[[ $view || -s $file ]] || rm -f -- "$file"' EXIT
gst-launch-1.0 -e --no-fault --no-position icaseparate name=ica side-by-side=$all "${settings[@]}" \
    ! queue max-size-buffers=2 ! videoconvert ! "${output[@]}" "${sources[@]}"
[[ $view ]] || say "the components are in $file"
