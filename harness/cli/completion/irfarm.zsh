#compdef irfarm
# `irfarm complete` knows the words. Where it has none, the shell offers files.

local -a found
found=(${(f)"$(${(Q)words[1]} complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
compadd -a found || _files
