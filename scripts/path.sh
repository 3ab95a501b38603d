# shellcheck shell=bash
# Source this, in bash, to put weft's programs first on PATH and its recipes last.
# The programs are in $WEFT_BIN, or where a checkout or an installation has them.

weft_scripts=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
for weft_bin in ${WEFT_BIN:+"$WEFT_BIN"} "$weft_scripts/../bin" "$weft_scripts/../../../bin"; do
  [[ -x $weft_bin/fsa-decode ]] || continue
  weft_bin=$(realpath "$weft_bin")
  [[ $PATH == "$weft_bin":* ]] || PATH=$weft_bin:$PATH
  break
done
[[ :$PATH: == *:"$weft_scripts":* ]] || PATH=$PATH:$weft_scripts
export PATH
unset weft_bin weft_scripts
