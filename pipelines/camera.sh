# shellcheck shell=bash
# Turns the arguments of aravis.sh, v4l2.sh, rtsp.sh and file.sh into those of `fabric-inspect run`.
# Source this file: it sets `input`, `caps` and `settings`, which is for the source element.
# shellcheck disable=SC2034 # the scripts that source this use its variables

# shellcheck source=pipelines/common.sh
. "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/common.sh"

usage() {
    sed -n '2,/^[^#]/s/^# \?//p' "$0"
    cat <<'END'

  -o DIR        each run's logs, video and reports go in a new folder in this one (results)
  -v            show the video in a window instead of recording it
  -m MEGABYTES  keep only this much of the newest video
  -c CAPS       the camera's mode, such as video/x-raw,width=2048,height=512,framerate=30/1
  -s NAME=VALUE a property of the source element, such as exposure=200; may be repeated
  -n FRAMES     stop after this many

Each PROPERTY=VALUE goes to the fabricinspect element: recipe=denim.recipe mm-per-pixel=0.2
Ctrl-C ends the run, and the signal USR1 starts the next roll.
END
}

# inspect INPUT_OR_OPTION...
inspect() {
    local name number=1
    name=$folder/$(date +%Y%m%d-%H%M%S)
    folder=$name
    while [[ -e $folder ]]; do
        folder=$name.$((++number))
    done
    exec fabric-inspect run -o "$folder" "${options[@]}" "$@"
}

folder=results caps='' settings='' options=()
while getopts o:vm:c:s:n:h option; do
    case $option in
    o) folder=$OPTARG ;;
    v) options+=(--view --no-annotation) ;;
    m) options+=("--max-recording=$OPTARG") ;;
    c) caps=$OPTARG ;;
    s)
        [[ $OPTARG =~ ^[a-z][a-z0-9-]*= ]] || fail "$OPTARG is not NAME=VALUE"
        settings+=" $(property "${OPTARG%%=*}" "${OPTARG#*=}")"
        ;;
    n) [[ $OPTARG == -1 ]] || options+=("--frames=$OPTARG") ;;
    h) usage && exit ;;
    *) exit 2 ;;
    esac
done
shift $((OPTIND - 1))
(($#)) || { usage >&2 && exit 2; }
input=$1
shift
options+=("${@/#/--set=}")
