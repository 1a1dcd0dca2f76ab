#!/usr/bin/env bash
# Installs what is missing, builds, and inspects a simulated roll of cloth. It needs no camera and
# no display.
#
# usage: demo.sh [DIR]    where the results go (build/demo)
set -euo pipefail
results=$(realpath -m -- "${1:-$(dirname "$0")/../build/demo}")
cd "$(dirname "$0")/.."
# shellcheck source=pipelines/packages.sh
. pipelines/packages.sh
install_packages "${build_packages[@]}"
build_in build
program=build/pipelines/program/fabric-inspect

# The demo replaces its own earlier results, but none in a folder that the user names.
overwrite=()
(($#)) || overwrite=(--overwrite)
cloth='fabrictestsrc seed=3 weave=twill yarn-size=6 speed=16'
mode='video/x-raw,width=1280,height=480,framerate=30/1'

echo "Learning from clean cloth"
$program learn --camera "$cloth flaw-spacing=0 speed=480 ! $mode" --frames 20 \
    -o "$results/twill.recipe" "${overwrite[@]}"
echo "Inspecting a roll with flaws"
$program run --camera "$cloth flaw-spacing=400 ! $mode" --frames 300 \
    --recipe "$results/twill.recipe" --mm-per-pixel 0.5 --roll Demo -o "$results" "${overwrite[@]}"

echo "The annotated video: $results/annotated.mkv"
echo "The roll's report:   $results/roll.html"
