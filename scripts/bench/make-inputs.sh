#!/bin/bash
# Write the reference workload's models into DIR: full.arpa, small.arpa, vocab.txt, lexicon.txt,
# tokens.txt, and the text that the scores are made from. Takes half a minute and 115 MB.
# Needs Debian's pocketsphinx-en-us, irstlm and dict-devil.
set -euo pipefail
export LC_ALL=C
here=$(dirname "$(realpath "$0")")
mkdir -p "${1:?usage: make-inputs.sh DIR}"
cd "$1"
model=/usr/share/pocketsphinx/model/en-us

cp /usr/share/dictd/devil.dict.dz .
python3 "$here/sphinx_trie_to_arpa.py" $model/en-us.lm.bin > full.arpa
irstlm prune-lm --threshold=4e-7,4e-7 full.arpa small.arpa 2> prune.log

awk '/^\\1-grams/ {on = 1; next}
     /^\\2-grams/ {exit}
     on && NF && $2 !~ /^<\/?s>$/ {print $2}' full.arpa | sort > vocab.txt
sed -E 's/^([^ ]+)\([0-9]+\) /\1 /' $model/cmudict-en-us.dict |
  awk 'NR == FNR {known[$1]; next} $1 in known' vocab.txt - | sort -u > lexicon.txt
{ echo '<blk>'; cut -d' ' -f2- lexicon.txt | tr ' ' '\n' | sort -u; } |
  awk '{print $1, NR - 1}' > tokens.txt
