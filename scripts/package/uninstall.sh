#!/bin/bash
# Remove what install.sh put under $DESTDIR$PREFIX, of whichever version. Run by `make uninstall`.
source scripts/package/common.sh

root=$(destination)
[[ -f $root/$manifest ]] || fail "weft is not installed in $root: there is no $manifest"
remove_installed "$root"
echo "Removed weft from $root."
