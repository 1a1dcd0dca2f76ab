# shellcheck shell=bash
# The Debian and Ubuntu packages that the project needs, and how to get them. Source this file.
# shellcheck disable=SC2034 # the scripts that source this use its variables

build_packages=(
    build-essential meson pkg-config check
    libglib2.0-dev libjson-glib-dev libopenblas-dev liblapacke-dev libvips-dev
    libjansson-dev libturbojpeg0-dev libtiff-dev
    libsoup-3.0-dev libsqlite3-dev libmodbus-dev libmosquitto-dev
    libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev
    gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good
)
# From GStreamer 1.24, this has the analytics library, without which DL Streamer sees no detections.
analytics_package=libgstreamer-plugins-bad1.0-dev

# install_build_packages [NAME...]: those, and what the build needs.
install_build_packages() {
    install_packages "${build_packages[@]}" "$@"
    if pkg-config --atleast-version=1.24 gstreamer-1.0; then
        install_packages "$analytics_package"
    fi
}

# install_packages NAME...: installs those that are missing, through sudo unless run by root.
install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Going on as if these were installed: $*" >&2
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
        apt-get -qq -o DPkg::Lock::Timeout=300)
    "${apt[@]}" update
    "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null
}

# configure_in FOLDER [MESON_OPTION...]: from the project's root. It configures every time, so that
# meson sees what has been installed since.
configure_in() {
    local again=()
    [[ ! -e $1/build.ninja ]] || again=(--reconfigure)
    meson setup "${again[@]}" "$@"
}

# build_in FOLDER [MESON_OPTION...]: everything, the tests included.
build_in() {
    configure_in "$@"
    ninja -C "$1"
}

# meson_test ARGUMENT...: as a batch job, in which a woken thread does not push its waker aside. That
# keeps the tests' launch lines clear of the fault in GStreamer that separate.sh describes.
meson_test() {
    chrt --batch 0 meson test "$@"
}
