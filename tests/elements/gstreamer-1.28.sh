#!/bin/bash
# Builds against conda-forge's GStreamer 1.28, which has analytics meta and tells metas about crops
# and flips, and runs the elements' tests there. Needs micromamba.
#
#   tests/elements/gstreamer-1.28.sh [FOLDER]
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
folder=$(realpath -m "${1:-$root/build-gstreamer}")
prefix=$folder/conda

if [[ ! -e $prefix/lib/pkgconfig/gstreamer-analytics-1.0.pc ]]; then
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        gstreamer=1.28 gst-plugins-{base,good,bad}=1.28 glib zlib expat
fi

export PATH=$PATH:$prefix/bin PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib
if [[ ! -e $folder/build.ninja ]]; then
    meson setup "$folder" "$root" --werror
fi
meson compile -C "$folder"
meson test -C "$folder" --print-errorlogs --suite elements --suite threads --no-suite engine
