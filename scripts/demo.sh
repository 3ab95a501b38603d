#!/bin/bash
# Decode five clips of real speech with a language model and without one, and time their words.
# Run by `make demo`.
set -euo pipefail
export LC_ALL=C # awk would take the decimal comma of a locale
out=$(realpath --canonicalize-missing "${1:?usage: demo.sh OUTPUT_FOLDER}")
cd "$(dirname "$(realpath "$0")")/.."
mkdir -p "$out"

echo "Building a graph from a trigram LM, and decoding wav2vec 2.0's scores with it:"
fsa-make-graph --tokens=demo/vocab.json demo/lm.arpa.gz "$out/graph"
fsa-decode "$out/graph/graph.fst" scp:demo/scores.scp "ark:$out/lattices.ark"
fsa-best-path --words="$out/graph/words.txt" "ark:$out/lattices.ark" "ark,t:$out/weft.txt"
fsa-ctm --graph="$out/graph" --frame-shift=0.02 "ark:$out/lattices.ark" "$out/words.ctm"

# The best path through the bare CTC topology takes the likeliest letter of each frame.
grep -o '"[^"]*": [0-9]*' demo/vocab.json | tr -d '":' | awk '{print $1, $2 + 1}' > "$out/letters.txt"
fsa-ctc-topo --tokens=demo/vocab.json --topology=standard |
  fsa-decode --verbose=-1 --lattice-beam=0 - scp:demo/scores.scp ark:- |
  fsa-best-path --verbose=-1 --words="$out/letters.txt" ark:- ark,t:- |
  awk '{key = $1; $1 = ""; gsub(/ /, ""); gsub(/\|+/, " "); print key, tolower($0)}' \
    > "$out/greedy.txt"

paste demo/references.txt "$out/greedy.txt" "$out/weft.txt" | awk -F '\t' '
  function words(line) {sub(/^[^ ]* /, "", line); sub(/ $/, "", line); return line}
  {
    split($1, first, " ")
    printf "\n%s\n  said:    %s\n  greedy:  %s\n  with LM: %s\n",
      first[1], words($1), words($2), words($3)
  }'
echo
echo "The start of each word in seconds, and its confidence where that is below 0.99:"
awk '
  $1 != key {key = $1; count = 0; printf "%s%s", (NR > 1 ? "\n" : ""), key}
  {
    doubt = $6 < 0.99 ? sprintf(" (%.2f)", $6) : ""
    printf "%s %5.2f %-18s", (count++ % 4 ? "" : "\n"), $3, $5 doubt
  }
  END {print ""}' "$out/words.ctm" | sed 's/ *$//'
echo "With durations, they are in $out/words.ctm"
echo
echo "greedy:  $(fsa-wer demo/references.txt "$out/greedy.txt" | grep %WER)"
echo "with LM: $(fsa-wer demo/references.txt "$out/weft.txt" | grep %WER)"
