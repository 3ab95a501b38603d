#!/bin/bash
# Install the Kaldi and OpenFst that the tests and benchmarks compare with, from conda-forge, unless
# they are in PREFIX already. Needs micromamba. Afterwards, set KALDI_BIN=PREFIX/bin.
set -euo pipefail
prefix=${1:?usage: install-kaldi.sh PREFIX}
stamp=$prefix/.installed

[[ ! -e $stamp ]] || exit 0
micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge \
  'kaldi=5.5.1172=cpu*' openfst > /dev/null
touch "$stamp"
