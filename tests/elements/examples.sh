#!/bin/bash
# Runs one of pipelines/examples as its user would, on cloth with a hole at about 67,57.
#
#   examples.sh c|python BUILD-FOLDER
set -euo pipefail

examples=$(realpath "$(dirname "$0")/../../pipelines/examples")
build=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The hole is in the second of three frames.
source=(fabrictestsrc weave=plain yarn-size=4 flaw-spacing=0 speed=192 num-buffers=3
    "flaws=hole:60,242,14,14" ! "video/x-raw,width=254,height=192")
place='[0-9]+x[0-9]+ at [56][0-9],[45][0-9] scores'

# Against the installed headers and libraries, found by pkg-config alone.
try_c() {
    local module flags prefix
    meson install -C "$build" --no-rebuild --quiet --destdir "$work/root"
    module=$(find "$work/root" -name fabricinspect-meta.pc)
    prefix=$work/root$(pkg-config --variable=prefix "$(dirname "$module")/fabricinspect.pc")
    local libdir=${module%/pkgconfig/*}
    sed -i "s|^prefix=.*|prefix=$prefix|" "$libdir"/pkgconfig/*.pc
    export PKG_CONFIG_PATH=$libdir/pkgconfig:${PKG_CONFIG_PATH:-}
    read -ra flags <<<"$(pkg-config --cflags --libs fabricinspect-meta gstreamer-app-1.0)"

    find "$prefix/include" -name '*.h' -exec cc -fsyntax-only "${flags[@]}" {} +
    cc -Wall -Werror "$examples/defects.c" -o defects "${flags[@]}"
    LD_LIBRARY_PATH=$libdir GST_PLUGIN_PATH_1_0=$libdir/gstreamer-1.0 GST_REGISTRY_1_0=registry.bin \
        ./defects "${source[*]}" | tee found
    [[ $(<found) =~ ^frame\ 1:\ $place\ [0-9.]+$ ]]
}

try_python() {
    "$examples/crops.py" "${source[*]}" crops | tee found
    [[ $(<found) =~ ^1-0.png:\ $place\ [0-9.]+$ && -s crops/1-0.png ]]
}

"try_$1"
