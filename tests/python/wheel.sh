#!/usr/bin/env bash
# Installs the Python module in fresh environments outside the checkout, from a wheel and from the
# last commit's git URL. In each it runs the README's example, and checks the stubs.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD
# shellcheck source=pipelines/packages.sh
. pipelines/packages.sh
install_build_packages git python3-dev python3-venv

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# shellcheck disable=SC2016 # these are Markdown's backticks
sed -n '/^```python$/,/^```$/{/^```/!p}' "$root/README.md" >example.py

/usr/bin/python3 -m venv wheel
wheel/bin/pip wheel --quiet --no-deps "$root"
wheel/bin/pip install --quiet fabricinspect-*.whl
/usr/bin/python3 -m venv git
git/bin/pip install --quiet "git+file://$root"

for place in wheel git; do
    env -i $place/bin/python example.py | grep 'Defect(x='
    if ldd $place/lib/python*/site-packages/fabricinspect/*.so | grep -i 'gst\|fabricinspect'; then
        exit 1
    fi
done
wheel/bin/pip install --quiet "$(grep ^mypy "$root/.ci/requirements.txt")"
wheel/bin/stubtest fabricinspect
wheel/bin/mypy --strict example.py
