#!/bin/bash
# Grades 100 m each of clean procedural articles, with a recipe, through stops, wander and drifting
# light. Fails unless all pass and measure 100 m, with under 1 point in 100 m and under 0.5% not
# vouched for.
#
#   meson devenv -C build "$PWD/tests/roll/clean-rolls.sh" [ARTICLES [FIRST-SEED]]
set -euo pipefail

articles=${1:-20}
first=${2:-2001}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
designs=(none none none none stripes checks print)

for ((seed = first; seed < first + articles; seed++)); do
    cloth="fabrictestsrc seed=$seed design=${designs[seed % 7]} margin=$((seed % 3 ? 48 : 0))"
    cloth+=" light-drift=0.1 flaw-spacing=0"
    mode=video/x-raw,width=640,height=480
    line="speed=240 speed-variation=0.5 stop-every=200 length=200000"
    camera=()
    if ((seed % 2)); then
        line+=" line-scan=true"
        camera=(--line-scan)
    fi
    fabric-inspect learn --camera "$cloth speed=480 ! $mode" --frames 50 -o "$work/$seed" >/dev/null
    fabric-inspect run --camera "$cloth $line ! $mode" "${camera[@]}" --recipe "$work/$seed" \
        --mm-per-pixel 0.5 --no-annotation -o "$work/roll-$seed" &>/dev/null
    jq -r --arg seed "$seed" '[$seed, .grade, .points, .length_mm, .uninspected_mm,
        ([.uninspected[].reason, .defects[].kind] | unique | join(","))] | @tsv' \
        "$work/roll-$seed/roll.json"
done | awk '
    { print; failed += $2 != "pass" || ($4 - 100000) ^ 2 > 500 ^ 2
      points += $3; metres += $4 / 1000; doubted += $5 / 1000 }
    END {
        printf "%d of %d rolls pass; %.2f points in 100 m; %.2f%% not vouched for\n",
            NR - failed, NR, 100 * points / metres, 100 * doubted / metres
        exit failed || 100 * points >= metres || 200 * doubted >= metres
    }'
