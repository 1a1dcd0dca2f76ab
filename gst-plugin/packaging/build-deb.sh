#!/usr/bin/env bash
# Builds a Debian package of the last commit, and prints its path.
#
# usage: build-deb.sh [DIR]    where the package goes (build-deb)
set -euo pipefail
folder=$(realpath -m -- "${1:-$(dirname "$0")/../../build-deb}")
cd "$(dirname "$0")/../.."
# shellcheck source=pipelines/packages.sh
. pipelines/packages.sh
install_build_packages debhelper git >&2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git archive --prefix=source/ HEAD | tar -x -C "$work"
date=$(git log -1 --format=%cD)
cd "$work/source"
cp -r gst-plugin/packaging/debian .

version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" meson.build)
cat >debian/changelog <<END
fabricinspect ($version) unstable; urgency=medium

  * See CHANGELOG.md.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $date
END
dpkg-buildpackage --build=binary --no-sign >&2

mkdir -p "$folder"
cp ../fabricinspect*.deb "$folder"
echo "$folder/fabricinspect_${version}_$(dpkg --print-architecture).deb"
