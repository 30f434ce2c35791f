# shellcheck shell=bash
# `irfarm complete` knows the words. Where it has none, the shell offers files.

_irfarm() {
  local word words=("${COMP_WORDS[@]:0:COMP_CWORD+1}")
  words=("${words[@]/#\~\//$HOME/}")
  COMPREPLY=()
  while IFS= read -r word; do
    COMPREPLY+=("$(printf %q "$word")")
  done < <("${words[0]}" complete "${words[@]:1}" 2>/dev/null)
}

complete -o default -F _irfarm irfarm
