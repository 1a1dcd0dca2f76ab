#!/usr/bin/env bash
# Builds everything for 64-bit Arm, and runs the engine's tests under qemu-user.
# Debian's cross GCC is too old to compile it, and lends clang its linker and libgcc.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=pipelines/packages.sh
. pipelines/packages.sh
install_build_packages clang-22 gcc-aarch64-linux-gnu libc6-dev-arm64-cross \
    mmdebstrap qemu-user

# Several of the -dev packages cannot be installed beside the host's, so they are unpacked apart.
root=$PWD/build-aarch64-root
if [[ ! -e $root/cross.ini ]]; then
    rm -rf "$root"
    wanted=(check libc6-dev)
    for package in "${build_packages[@]}"; do
        [[ $package != lib*-dev ]] || wanted+=("$package")
    done
    # shellcheck source=/dev/null
    mmdebstrap --quiet --variant=extract --architectures=arm64 --include="${wanted[*]}" \
        "$(. /etc/os-release && echo "$VERSION_CODENAME")" "$root"
    find "$root/usr/lib" -type l -lname '/*' -printf '%p\0%l\0' |
        while IFS= read -r -d '' link && IFS= read -r -d '' target; do
            ln -sfn "$root$target" "$link"
        done

    # Unpacking sets up no alternatives, so OpenBLAS stays in its own folder.
    lib=$root/usr/lib/aarch64-linux-gnu
    ln -s openblas.pc "$lib/openblas-pthread/pkgconfig/lapack.pc"
    libraries=$lib:$lib/openblas-pthread:$root/lib/aarch64-linux-gnu
    cat >"$root/cross.ini" <<END
[binaries]
c = ['clang-22', '--target=aarch64-linux-gnu', '--gcc-toolchain=/usr', '--sysroot=$root']
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'
exe_wrapper = ['qemu-aarch64', '-cpu', 'cortex-a72', '-L', '$root', '-E', 'LD_LIBRARY_PATH=$libraries']

[built-in options]
c_link_args = ['-Wl,-rpath-link,$libraries']

[properties]
sys_root = '$root'
pkg_config_libdir = ['$lib/pkgconfig', '$lib/openblas-pthread/pkgconfig', '$root/usr/share/pkgconfig', '$root/usr/lib/pkgconfig']

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
fi

build_in build-aarch64 --werror --cross-file "$root/cross.ini"
meson test -C build-aarch64 --print-errorlogs --timeout-multiplier 5 --suite engine
