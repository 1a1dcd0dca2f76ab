# shellcheck shell=bash
# Completion for fabric-inspect. It reads the program's own help, so it cannot fall behind.

_fabric_inspect() {
    local program=$1 word=$2 previous=$3 choices
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
    elif [[ $previous == --algorithm ]]; then
        choices='fastica infomax extended-infomax natural-gradient'
    elif [[ $previous == --optimiser ]]; then
        choices='muon adam sgd'
    elif [[ $word == -* ]]; then
        choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -En 's/^  (-., )?(--[a-z-]+).*/\2/p')
    else
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _fabric_inspect fabric-inspect
