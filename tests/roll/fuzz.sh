#!/bin/sh
# Runs libFuzzer on the log reader for 10 minutes, starting from the fixtures. Needs clang-22.
# Arguments go to libFuzzer: tests/roll/fuzz.sh -max_total_time=60
set -eu
cd "$(dirname "$0")/../.."
work=build-fuzz/log
mkdir -p "$work/corpus"

# Without its pictures and frames, a log is mostly what the reader parses.
sed -E '/"frame"/d; s|("picture":"[^"]{8})[^"]*|\1|' tests/roll/fixtures/roll-v1.jsonl \
    >"$work/corpus/one"
sed 's/"position":\([0-9.]*\)/&,"clock":\1,"stretch":1.1/' "$work/corpus/one" \
    >"$work/corpus/timed"
cat - "$work/corpus/timed" >"$work/corpus/resumed" <<'END'
{"record":"roll","n":0,"name":"A17","mm_across":null,"camera_offset":0,"camera_lead":9}
{"record":"alarm","n":1,"id":1,"alarm":"running","score":2,"x":1,"y":1,"width":9,"length":9e3}
{"record":"defect","n":2,"id":2,"score":2,"x":1,"y":1,"width":9,"length":9}
{"record":"joined","n":3,"id":1,"into":2}
{"record":"uninspected","n":4,"from":1e1,"to":1e4,"reason":"lost","exact":false}
{"record":"travel","n":6,"position":-1e1,"from":0,"to":1e9,"left":0,"right":9,"encoder":1}
{"record":"source-lost"}
{"record":"notice","detail":"x"}
{"record":"missed","reason":"camera-lost"}
END
printf '\f' | cat "$work/corpus/timed" - "$work/corpus/timed" >"$work/corpus/two"

# shellcheck disable=SC2046 # the flags are separate words
clang-22 -std=gnu23 -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -I. -o "$work/fuzz" \
    tests/roll/fuzz-log.c engine/base/error.c engine/base/numbers.c engine/roll/align.c \
    engine/roll/assess.c engine/roll/grade.c engine/roll/merge.c engine/log/part.c \
    engine/log/reader.c engine/roll/roll.c $(pkg-config --cflags --libs gio-2.0 jansson) -lm
G_SLICE=always-malloc G_DEBUG=fatal-warnings "$work/fuzz" -max_total_time=600 -timeout=10 \
    -artifact_prefix="$work/" "$@" "$work/corpus"
