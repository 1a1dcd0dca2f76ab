#!/usr/bin/env bash
# Runs libFuzzer on the reader of models or of recipes for 10 minutes, starting from the fixtures.
# Needs clang-22. Further arguments go to libFuzzer: tests/engine/fuzz.sh recipe -max_total_time=60
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=pipelines/packages.sh
. pipelines/packages.sh

kind=${1:?name the reader: model or recipe}
shift
build="build-fuzz/engine"
CC=clang-22 configure_in "$build" -Db_sanitize=address,undefined -Db_lundef=false -Ddebug=true \
    -Doptimization=2 -Dc_args=-fsanitize=fuzzer-no-link
ninja -C "$build" "tests/engine/fuzz-$kind"
mkdir -p "$build/$kind"
cp tests/engine/fixtures/*."$kind" "$build/$kind"
G_SLICE=always-malloc G_DEBUG=fatal-warnings UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 \
    "$build/tests/engine/fuzz-$kind" -max_total_time=600 -timeout=20 -artifact_prefix="$build/" \
    "$@" "$build/$kind"
