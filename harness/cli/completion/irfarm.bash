# shellcheck shell=bash
# `irfarm complete` knows the words. Where it has none, the shell offers files.

_irfarm() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    COMPREPLY+=("$(printf %q "$word")")
  done < <("$1" complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}

complete -o default -F _irfarm irfarm
