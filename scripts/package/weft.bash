# shellcheck shell=bash
# Completion for weft's programs. The options are those that the program's --help lists, which
# come from its option table. Where nothing is offered, bash completes a file name, after ark: too.

# _weft_candidates PROGRAM WORD: the options' names, or after --name= that option's choices.
_weft_candidates() {
  local option rest
  "$1" --help 2> /dev/null | while read -r option rest; do
    [[ $option == --* && $rest ]] || continue
    if [[ $2 != *=* ]]; then
      echo "${option/=*/=}"
    elif [[ $option == "${2%%=*}" ]]; then
      echo true false
    elif [[ $option == --device=* && $2 == --device=* ]]; then
      echo auto cpu cuda
    elif [[ $option == "${2%%=*}="*\|* ]]; then
      option=${option#*=}
      echo "${option//|/ }"
    fi
  done
}

_weft() {
  # COMP_WORDS is cut at each = and :, so the word is taken from the line.
  local word=${COMP_LINE:0:COMP_POINT}
  word=${word##*[[:space:]]}
  COMPREPLY=()
  [[ $word == -* ]] || return 0
  mapfile -t COMPREPLY < <(compgen -W "$(_weft_candidates "${1/#\~/$HOME}" "$word")" -- "${word#*=}")
  if [[ ${COMPREPLY[0]:-} == *= ]]; then compopt -o nospace 2> /dev/null; fi
  return 0
}

# Each program has a link to this file. Sourced under its own name, it serves all that are on PATH.
if [[ ${BASH_SOURCE[0]} == *weft.bash ]]; then
  # shellcheck disable=SC2046
  complete -o default -F _weft weft $(compgen -c fsa-)
else
  complete -o default -F _weft "${BASH_SOURCE[0]##*/}"
fi
