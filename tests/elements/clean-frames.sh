#!/bin/bash
# Counts the reports on 10,000 clean frames: 100 rolls of different cloth, light, margin and speed,
# with no recipe. Fails above one frame in a thousand, or if a frame was not inspected.
#
#   meson devenv -C build "$PWD/tests/elements/clean-frames.sh" [ROLLS]
set -euo pipefail

rolls=${1:-100}
for ((roll = 1; roll <= rolls; roll++)); do
    cloth=(seed=$((1000 + roll)) "light-drift=0.$((roll % 4))" margin=$((roll % 3 ? 0 : 48)) speed=$((8 << roll % 5)))
    gst-launch-1.0 -q fabrictestsrc "${cloth[@]}" flaw-spacing=0 num-buffers=100 \
        ! video/x-raw,width=640,height=480 ! mcnnfeatures ! lrdsaliency ! optthreshold \
        ! defectlog location=/dev/fd/3 ! fakesink 3>&1 >&2 |
        jq -r --arg cloth "${cloth[*]}" 'select(.record == "totals")
            | "\(.frames_inspected) \(.frames_with_defects) \(.frames_not_inspected) \($cloth)"'
done | awk '
    { inspected += $1; reports += $2; missed += $3 }
    $2 || $3 { print $2, "with a report,", $3, "not inspected:", $4, $5, $6, $7 }
    END {
        printf "%d clean frames: %d with a report, %d not inspected\n", inspected + missed, reports, missed
        exit reports * 1000 > inspected || missed > 0
    }'
