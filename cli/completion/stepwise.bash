# Completion for bash. Commands, flags and choices are read from the tool's own help.
_stepwise() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
    local command=("${COMP_WORDS[1]}") choices=
    [[ ${command[0]} == eval ]] && command+=("${COMP_WORDS[2]}")
    if ((COMP_CWORD == 1)); then
        choices=$(stepwise --help | sed -n 's/^  \([a-z-]*\)\( [a-z]*\)\?  .*/\1/p' | uniq)
    elif ((COMP_CWORD == ${#command[@]})); then
        choices=$(stepwise --help | sed -n 's/^  eval \([a-z]*\) .*/\1/p')
    elif [[ $word == -* ]]; then
        choices=$(stepwise "${command[@]}" --help 2>/dev/null |
            sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
    elif [[ $before == --set ]]; then
        choices=$(stepwise "${command[@]}" --help-settings 2>/dev/null |
            sed -n 's/^  \([^ ]*\) .*/\1=/p')
    elif [[ $before =~ ^--[a-z-]+$ ]]; then
        choices=$(stepwise "${command[@]}" --help 2>/dev/null |
            sed -n "s/^  $before=\([a-z][^ ]*\) .*/\1/p" | tr '|' ' ')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}
complete -o default -F _stepwise stepwise
