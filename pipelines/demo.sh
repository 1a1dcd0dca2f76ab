#!/usr/bin/env bash
# Installs what is missing, builds, and inspects a simulated roll of cloth. It needs no camera and
# no display.
#
# usage: demo.sh [DIR]                        where the results go (build/demo)
#        demo.sh --station [DIR [OPTION...]]  run the station instead (build/demo-station)
set -euo pipefail
station=
[[ ${1-} != --station ]] || { station=-station && shift; }
results=$(realpath -m -- "${1:-$(dirname "$0")/../build/demo$station}")
cd "$(dirname "$0")/.."
# shellcheck source=pipelines/packages.sh
. pipelines/packages.sh
# shellcheck disable=SC2119 # it needs no more packages
install_build_packages
configure_in build
ninja -C build pipelines/program/fabric-inspect gst-plugin/libgstfabricinspect.so
program=build/pipelines/program/fabric-inspect

# The demo replaces its own earlier results, but none in a folder that the user names.
overwrite=()
(($#)) || overwrite=(--overwrite)
cloth='fabrictestsrc seed=3 weave=twill yarn-size=6 speed=16'
mode='video/x-raw,width=960,height=400,framerate=30/1'
flaws='hole:130,250,22,18;stain:330,120,110,80;weft:540,300,170,5;warp:830,90,5,150'

if [[ $station ]]; then
    exec $program station "$results" --mm-per-pixel 1 "${@:2}" \
        --camera "$cloth speed=8 margin=40 flaw-spacing=4000 is-live=true ! $mode"
fi

echo "Learning from clean cloth"
$program learn --camera "$cloth flaw-spacing=0 speed=400 ! $mode" --frames 20 \
    -o "$results/twill.recipe" "${overwrite[@]}"
echo "Inspecting a roll with flaws"
$program run --camera "$cloth flaw-spacing=600 flaws=\"$flaws\" ! $mode" --frames 300 \
    --recipe "$results/twill.recipe" --mm-per-pixel 0.5 --roll Demo -o "$results" "${overwrite[@]}"
cd "$results"
gst-launch-1.0 -q filesrc location=annotated.mkv ! matroskademux ! identity eos-after=2 \
    ! filesink location=first-frame.jpg

echo "The annotated video: $results/annotated.mkv"
echo "Its first frame:     $results/first-frame.jpg"
echo "The roll's report:   $results/roll.html"
