#compdef stepwise
# Completion for zsh. Commands and flags are read from the tool's own help.
local -a command=($words[2])
[[ $words[2] == eval ]] && command+=($words[3])
if ((CURRENT == 2)); then
    compadd -- $(stepwise --help | sed -n 's/^  \([a-z-]*\)\( [a-z]*\)\?  .*/\1/p')
elif [[ $words[2] == eval ]] && ((CURRENT == 3)); then
    compadd -- $(stepwise --help | sed -n 's/^  eval \([a-z]*\) .*/\1/p')
elif [[ $PREFIX == -* ]]; then
    compadd -- $(stepwise $command --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
else
    _files
fi
