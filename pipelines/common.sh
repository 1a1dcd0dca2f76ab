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
