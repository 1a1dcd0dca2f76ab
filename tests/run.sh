#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to `meson test`:
#   tests/run.sh --suite engine
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=pipelines/packages.sh
. pipelines/packages.sh

test_packages=(
    git iproute2 jq locales gstreamer1.0-plugins-bad gstreamer1.0-libav
    aravis-tools aravis-tools-cli libaravis-0.8-0 mosquitto mosquitto-clients mbpoll
    python3-dev python3-pytest python3-pytest-xdist python3-numpy python3-pil python3-opencv
    python3-gi python3-gst-1.0 gir1.2-gst-plugins-base-1.0 gir1.2-gst-rtsp-server-1.0
)
# Ubuntu has Chromium only as a snap. The page's test says so if it finds none.
grep -qs '^ID=ubuntu' /etc/os-release || test_packages+=(chromium chromium-driver python3-selenium)

install_build_packages "${test_packages[@]}"
build_in build -Dtests=enabled
meson_test -C build --print-errorlogs "$@"
