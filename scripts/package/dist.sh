#!/bin/bash
# Pack the sources of the last commit. Run by `make dist`.
source scripts/package/common.sh

[[ -e .git ]] || fail "this is not a git checkout"
git diff --quiet HEAD || echo "dist.sh: warning: changes that are not committed are left out" >&2
name=weft-$WEFT_VERSION
mkdir -p "$WEFT_BUILT"
git archive --prefix="$name/" --output="$WEFT_BUILT/$name.tar.gz" HEAD
echo "Wrote $WEFT_BUILT/$name.tar.gz."
