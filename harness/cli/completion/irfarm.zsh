#compdef irfarm
# `irfarm complete` knows the words. Where it has none, the shell offers files.

local -a typed found
typed=("${(@Q)words[1,CURRENT]}")
typed=("${(@)typed/#\~\//$HOME/}")
found=(${(f)"$($typed[1] complete "${(@)typed[2,-1]}" 2>/dev/null)"})
compset -P 1 '--*='
compadd -a found || _files
