# shellcheck shell=bash
# What the launch scripts share. Source this file.

# Finds the plugin and the program in this clone's build, or in the prefix that holds this file.
scripts=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
for plugin in "$scripts"/{../build/gst-plugin,../../lib*{,/*}/gstreamer-1.0}/libgstfabricinspect.so; do
    if [[ -e $plugin ]]; then
        export GST_PLUGIN_PATH=${GST_PLUGIN_PATH:+$GST_PLUGIN_PATH:}${plugin%/*}
        break
    fi
done
PATH=$PATH:$scripts/../build/pipelines/program:$scripts/../../bin

# If a pipeline finishes prerolling on a streaming thread, GStreamer 1.22 now and then loses the end
# of the stream, and gst-launch waits for ever. With this and async=false on the sink, none does.
# shellcheck disable=SC2034 # the scripts that source this use it
decode=(decodebin async-handling=true)

say() {
    echo "${0##*/}: $*" >&2
}

fail() {
    say "$@"
    exit 1
}

# property NAME VALUE: one word for gst-launch, in which the value is only ever text.
property() {
    local value=${2//\\/\\\\}
    printf '%s="%s"' "$1" "${value//\"/\\\"}"
}
