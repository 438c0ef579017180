#compdef gpuq
# Completion of gpuq for zsh. The program itself knows its commands, their options and the jobs.

local -a candidates
candidates=(${(f)"$(${(Q)words[1]/#\~\//$HOME/} complete -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
candidates=("${(@)candidates/$'\t'/:}")
_describe -t gpuq gpuq candidates || { compset -P '--*='; _files }
