#!/usr/bin/env bash
# As root: builds the Debian package, and installs it in a minimal Debian of its own. There, with
# only what it depends on and an empty environment, it must do the main job.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=pipelines/packages.sh
. pipelines/packages.sh
install_packages mmdebstrap

package=$(gst-plugin/packaging/build-deb.sh)
job=$(mktemp)
trap 'rm -f "$job"' EXIT
cat >"$job" <<'END'
cd /tmp
cloth='fabrictestsrc seed=3 flaw-spacing=0'
fabric-inspect learn --camera "$cloth" --frames 10 -o recipe
gst-launch-1.0 -q $cloth flaws=hole:300,200,24,20 num-buffers=10 ! matroskamux ! filesink location=roll.mkv
fabric-inspect run roll.mkv --recipe recipe --mm-per-pixel 0.5 -o program
/usr/share/fabricinspect/file.sh -o script roll.mkv recipe=recipe
grep -q "^1," program/defects.csv
grep -q '"defects":\[{' script/*/*.jsonl
systemd-analyze verify --man=no fabricinspect.service
test "$(systemctl is-enabled fabricinspect)" = disabled
systemctl enable fabricinspect
test -s /etc/default/fabricinspect
END

# shellcheck source=/dev/null disable=SC2016 # mmdebstrap gives each hook the root as $1
mmdebstrap --variant=apt --include=systemd --format=null \
    --customize-hook="upload $(printf %q "$package") /package.deb" \
    --customize-hook="upload $job /job" \
    --customize-hook='chroot "$1" apt-get -qq install --no-install-recommends /package.deb >/dev/null' \
    --customize-hook='chroot "$1" env -i sh -e /job' \
    "$(. /etc/os-release && echo "$VERSION_CODENAME")"
