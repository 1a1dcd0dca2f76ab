# shellcheck shell=bash
# The part of aravis.sh, v4l2.sh, rtsp.sh and file.sh that follows the source. Source this file.
# shellcheck disable=SC2034 # the scripts that source this use its variables

# shellcheck source=pipelines/common.sh
. "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/common.sh"

folder=results caps='' view='' megabytes=0 frames=-1 settings=() source_settings=()
recording_pieces=10

usage() {
    sed -n '2,/^[^#]/s/^# \?//p' "$0"
    cat <<'END'

  -o DIR        for each roll's log and annotated video (results)
  -v            show the video in a window instead of recording it
  -m MEGABYTES  keep only this much of each roll's newest video
  -c CAPS       the camera's mode, such as video/x-raw,width=2048,height=512,framerate=30/1
  -s NAME=VALUE a property of the source element, such as exposure=200; may be repeated
  -n FRAMES     stop a camera after this many

Each PROPERTY=VALUE goes to the fabricinspect element: recipe=denim.recipe mm-per-pixel=0.2
Ctrl-C ends the run, and the signal USR1 starts the next roll.
END
}

assignment() {
    [[ $1 =~ ^[a-z][a-z0-9-]*= ]] || fail "$1 is not NAME=VALUE, and options come first"
    property "${1%%=*}" "${1#*=}"
}

# Sets `input`, and the variables above.
parse_arguments() {
    local option setting
    while getopts o:vm:c:s:n:h option; do
        case $option in
        o) folder=$OPTARG ;;
        v) view=yes ;;
        m) megabytes=$OPTARG ;;
        c) caps=$OPTARG ;;
        s) source_settings+=("$(assignment "$OPTARG")") ;;
        n) frames=$OPTARG ;;
        h) usage && exit ;;
        *) exit 2 ;;
        esac
    done
    shift $((OPTIND - 1))
    (($#)) || { usage >&2 && exit 2; }
    [[ $megabytes =~ ^(0|[1-9][0-9]*)$ && $frames =~ ^(-1|[1-9][0-9]*)$ ]] ||
        fail "-m and -n take a whole number"
    input=$1
    for setting in "${@:2}"; do
        settings+=("$(assignment "$setting")")
    done
}

# Sets `output` to a window, or to a recording that goes on from the roll's last file. JPEG frames
# in unbuffered Matroska are readable up to the last one, even after kill -9.
choose_output() {
    local file newest='' index=0
    for file in "$roll"-*.mkv; do
        [[ ! $file -nt $newest ]] || newest=$file
    done
    [[ ! $newest =~ -([0-9]+)\.mkv$ ]] || index=$((10#${BASH_REMATCH[1]} + 1))

    # The sinks are not async, for the sake of `decode`.
    output=('video/x-raw,format=I420' ! jpegenc quality=80 ! matroskamux)
    if ((megabytes)); then
        output+=(streamable=true max-cluster-duration=1 ! multifilesink name=output async=false
            "$(property location "${roll//%/%%}-%03d.mkv")" index="$index" next-file=max-size
            aggregate-gops=true max-file-size=$((megabytes * 1000000 / recording_pieces))
            max-files="$recording_pieces")
    else
        printf -v recording '%s-%03d.mkv' "$roll" "$index"
        output+=(! filesink name=output async=false buffer-mode=unbuffered
            "$(property location "$recording")")
    fi
    [[ ! $view ]] || output=(autovideosink name=output)
}

# launch LEAKY SOURCE...: one run of gst-launch, which leaves its messages in $messages.
launch() {
    local queue=(queue max-size-buffers=8 max-size-bytes=0 max-size-time=0 leaky="$1") status=0
    local recording=''
    choose_output
    # In a session of its own it gets Ctrl-C once, from the trap: twice would cut the file short.
    # Without --no-fault, it would wait for a debugger for ever if a driver or a decoder crashed.
    LANGUAGE=en setpriv --pdeathsig INT setsid gst-launch-1.0 -e --no-fault --no-position \
        "$2" "${source_settings[@]}" "${@:3}" \
        ! "${queue[@]}" ! videoconvert ! identity eos-after=$((frames < 0 ? -1 : frames + 1)) \
        ! fabricinspect name=inspector overlay=false "$(property log "$roll.jsonl")" "${settings[@]}" \
        ! "${queue[@]}" ! defectoverlay ! videoconvert ! "${output[@]}" >"$messages" 2>&1 &
    launcher=$!
    # A signal interrupts the wait.
    while kill -0 "$launcher" 2>/dev/null; do
        wait "$launcher" || :
    done
    wait "$launcher" || status=$?
    launcher=''
    # A camera that was not there, or that failed at once, leaves one with no frame.
    [[ ! -f $recording ]] || (($(stat -c %s -- "$recording") > 100)) || rm -f -- "$recording"
    return "$status"
}

begin_roll() {
    local name number=1
    name=$folder/$(date +%Y%m%d-%H%M%S)
    roll=$name
    while [[ -e $roll.jsonl ]]; do
        roll=$name.$((++number))
    done
    asked=''
    say "the log is $roll.jsonl"
}

prepare() {
    mkdir -p -- "$folder"
    messages=$(mktemp) launcher=''
    trap 'rm -f "$messages"' EXIT
    trap 'asked=stop; [[ ! $launcher ]] || kill -INT "$launcher"' INT TERM
    begin_roll
}

# The first error of the last launch, without any password. Some of GStreamer's name no cause.
last_error() {
    if grep -q 'Caps changes are not supported by Matroska' "$messages"; then
        echo "the frame size changed, and one recording cannot hold that; fabric-inspect run can"
    elif [[ $(grep -m1 ^ERROR "$messages") == *'Internal data stream error'* ]] &&
        grep -q 'reason not-negotiated' "$messages"; then
        echo "the source cannot give that format or size"
    else
        sed -En 's#://[^/ ]*@#://#g; /^(ERROR|WARNING: erroneous)/{p;q}' "$messages" | grep . ||
            echo "the stream broke off"
    fi
}

inspect_file() {
    ((frames < 0)) || fail "-n is for cameras"
    prepare
    launch no "$@" || fail "$(last_error)"
}

# Starts again whenever the camera drops out. A camera that never gave a frame, or a fault further
# on such as a full disk, ends the script.
inspect_camera() {
    local size status seen=''
    prepare
    trap 'asked=roll; [[ ! $launcher ]] || kill -INT "$launcher"' USR1
    until [[ $asked == stop ]]; do
        [[ $asked != roll ]] || begin_roll
        size=$(stat -c %s -- "$roll.jsonl" 2>/dev/null) || size=0
        status=0
        launch downstream "$@" || status=$?
        [[ ! $asked ]] || continue
        ((status != 0 || frames < 0)) || break
        [[ ! $(last_error) =~ :(inspector|output)[/:] ]] || fail "$(last_error)"

        if grep -q '"frame":' <(tail -c "+$((size + 1))" -- "$roll.jsonl" 2>/dev/null); then
            seen=yes
            say "the camera dropped out, so reconnecting: $(last_error)"
            printf '{"record":"missed","time":"%s","inspected":false,"reason":"camera-lost","frames":null,"version":1}\n' \
                "$(date --iso-8601=seconds)" >>"$roll.jsonl"
        fi
        [[ $seen ]] || fail "$(last_error)"
        sleep 1 || :
    done
}
