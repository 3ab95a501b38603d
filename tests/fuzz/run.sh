#!/bin/bash
# usage: tests/fuzz/run.sh replay|fuzz|pack FOLDER TARGET...    See make/fuzz.mk.
# FOLDER has the programs, and gets each target's growing corpus, its log and its findings.
set -euo pipefail
here=tests/fuzz
job=$1
folder=$2

# Unpacks the committed corpus, and adds the named inputs.
gather() {
  mkdir -p "$2"
  [[ ! -e $here/corpus/$1.tar.gz ]] || tar -xzf "$here/corpus/$1.tar.gz" -C "$2"
  [[ ! -d $here/inputs/$1 ]] || cp "$here/inputs/$1"/* "$2"
}

replay() {
  local inputs=$folder/$1.inputs log=$folder/$1.log
  rm -rf "$inputs"
  gather "$1" "$inputs"
  if "$folder/$1.replay" "$inputs"/* > "$log"; then
    echo "fuzz: $1 passes on $(wc -l < "$log") inputs"
  else
    echo "fuzz: $1 FAILS at $(tail -n 1 "$log")" >&2
    return 1
  fi
}

# The test data, each file with choices after it for the fuzzer to change.
make_seeds() {
  local file
  mkdir -p "$1"
  find tests/data -type f | while read -r file; do
    { cat "$file" && printf '\n%%%%000000000000'; } > "$1/${file//\//-}"
  done
}

fuzz() {
  local corpus=$folder/$1.corpus log=$folder/$1.log status=0 TIMEFORMAT='CPU seconds: %U + %S'
  [[ -d $folder/seeds ]] || make_seeds "$folder/seeds"
  gather "$1" "$corpus"
  {
    time "$folder/$1.fuzzer" -max_total_time="$FUZZ_SECONDS" -max_len=4096 -timeout=20 \
      -dict="$here/dictionary" -artifact_prefix="$folder/$1-" -print_final_stats=1 \
      "$corpus" "$folder/seeds" || status=$?
  } 2> "$log"
  ((status == 0)) || tail -n 60 "$log" >&2
  echo "fuzz: $1: $(grep -E 'executed_units|^CPU seconds' "$log" | tr -s ' \n' ' ')status $status"
  return "$status"
}

# Keeps the shortest inputs that reach all the edges reached so far.
pack() {
  local least=$folder/$1.least
  gather "$1" "$folder/$1.corpus"
  rm -rf "$least"
  mkdir -p "$least" "$here/corpus"
  "$folder/$1.fuzzer" -set_cover_merge=1 -use_counters=0 "$least" "$folder/$1.corpus" 2> "$folder/$1.log" ||
    return
  tar -c --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -C "$least" . |
    gzip -9n > "$here/corpus/$1.tar.gz"
}

failed=0
for target in "${@:3}"; do
  case $job in
    replay) replay "$target" ;;
    fuzz) fuzz "$target" ;;
    pack) pack "$target" ;;
    *) exit 2 ;;
  esac || failed=1
done
exit "$failed"
