# Completion of gpuq for bash. The program itself knows its commands, their options and the jobs.
# shellcheck shell=bash

_gpuq() {
  local words
  # Unlike COMP_WORDS, this leaves --gpus=2 whole.
  read -ra words <<<"${COMP_LINE:0:COMP_POINT}."
  words[-1]=${words[-1]%.}
  mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" complete -- "${words[@]:1}" 2>/dev/null | cut -f1)
}

complete -o bashdefault -o default -F _gpuq gpuq
