#!/bin/bash
# Measures, at default settings, that clean cloth stays quiet and that a running defect is never
# learnt away. It names each roll that falls short, and fails if either figure does.
#
#   meson devenv -C build "$PWD/tests/elements/trust.sh" [CLEAN-ROLLS [RUNNING-FRAMES]]
set -euo pipefail

rolls=${1:-100}
running_frames=${2:-5000}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# log_of ELEMENTS...: the log of a pipeline that ends in optthreshold.
log_of() {
    gst-launch-1.0 -q "$@" ! defectlog location=/dev/fd/3 ! fakesink 3>&1 >&2
}

# 100 frames each of rolls of different cloth, design, light, margin and speed, with no recipe. At
# most one frame in a thousand may have a report, and none may go uninspected.
clean_cloth() {
    local roll cloth designs=(none none none none stripes checks print)
    for ((roll = 1; roll <= rolls; roll++)); do
        cloth=("seed=$((1000 + roll))" "light-drift=0.$((roll % 4))"
            "margin=$((roll % 3 ? 0 : 48))" "speed=$((8 << roll % 5))"
            "design=${designs[roll % 7]}")
        log_of fabrictestsrc "${cloth[@]}" flaw-spacing=0 num-buffers=100 \
            ! video/x-raw,width=640,height=480 ! mcnnfeatures ! lrdsaliency ! optthreshold |
            jq -r --arg cloth "${cloth[*]}" 'select(.record == "totals")
                | "\(.frames_inspected) \(.frames_with_defects) \(.frames_not_inspected) \($cloth)"'
    done | awk -v expected=$((100 * rolls)) '
        { inspected += $1; reports += $2 }
        $2 || $3 { print $2, "with a report,", $3, "not inspected:", $4, $5, $6, $7, $8 }
        END {
            printf "%d clean frames: %d with a report, %d not inspected\n",
                expected, reports, expected - inspected
            exit reports * 1000 > expected || inspected < expected
        }'
}

# running_defect WEAVE FIRST-FRAME [recipe]: a broken end from that frame on must be reported in 99
# of 100 frames, and in the last.
running_defect() {
    local cloth=(fabrictestsrc "weave=$1" yarn-size=5 flaw-spacing=0 light-drift=0.1)
    local features=(! "video/x-raw,width=256,height=192" ! mcnnfeatures) recipe=${3:+$work/$1.recipe}

    if [[ $recipe ]]; then
        gst-launch-1.0 -q "${cloth[@]}" speed=192 num-buffers=20 "${features[@]}" \
            ! lrdsaliency "learn=$recipe" ! fakesink
    fi
    log_of "${cloth[@]}" speed=16 "num-buffers=$(($2 + running_frames))" \
        "flaws=warp:120,$((16 * $2)),5,$((16 * running_frames + 192))" "${features[@]}" \
        ! lrdsaliency ${recipe:+"recipe=$recipe"} ! optthreshold |
        jq --argjson first "$2" 'select(has("frame") and .frame >= $first)
            | any(.defects[]; .x <= 122 and 122 < .x + .width)' |
        awk -v expected="$running_frames" -v name="$1 from frame $2, ${3:-no recipe}" '
            { last = $1 == "true"; seen += last }
            END {
                printf "running defect, %s: reported in %d of %d frames, %s the last\n",
                    name, seen, expected, last ? "and in" : "NOT in"
                exit seen * 100 < expected * 99 || !last
            }'
}

status=0
clean_cloth || status=1
running_defect plain 0 || status=1
running_defect twill 100 || status=1
running_defect knit 0 recipe || status=1
running_defect patterned 100 recipe || status=1
exit $status
