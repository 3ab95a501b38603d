#!/bin/bash
# Pack a build for Debian or Ubuntu. Run by `make deb`.
source scripts/package/common.sh
shopt -s nullglob

command -v dpkg-shlibdeps > /dev/null || fail "install the package dpkg-dev"
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
# dpkg-shlibdeps knows the package's own library by this layout.
tree=$work/debian/weft
usr=$tree/usr

DESTDIR=$tree PREFIX=/usr scripts/package/install.sh > /dev/null
rm "$usr/$manifest" # dpkg keeps its own
mapfile -t binaries < <(find "$usr"/{bin,lib,libexec} -type f -not -name '*.a' -not -name '*.pc')
strip --strip-unneeded "${binaries[@]}"
strip --strip-debug --enable-deterministic-archives "$usr/lib/libweft.a"
gzip -9n "$usr"/share/man/man?/*
cat NOTICE demo/LICENSE.sphinx > "$usr/share/doc/weft/copyright"

mkdir "$tree/DEBIAN"
echo "libweft ${WEFT_SONAME##*.} weft (>= $WEFT_VERSION)" > "$tree/DEBIAN/shlibs"
echo "activate-noawait ldconfig" > "$tree/DEBIAN/triggers"
(cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum > DEBIAN/md5sums)

# All programs are linked alike, and looking at each would take seconds.
touch "$work/debian/control"
needed=$(cd "$work" && dpkg-shlibdeps -O -xweft --warnings=0 \
  "$usr"/{bin/fsa-decode,libexec/weft/weft-compat,"lib/libweft.so.$WEFT_VERSION"} \
  "$usr"/lib/libweft-*.so)
architecture=$(dpkg --print-architecture)
cat > "$tree/DEBIAN/control" << END
Package: weft
Version: $WEFT_VERSION
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The weft authors}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du --summarize --apparent-size --block-size=1024 "$usr" | cut -f 1)
Depends: ${needed#shlibs:Depends=}
Recommends: parallel
Suggests: bash-completion, graphviz, libopenblas0, slurm-client
Section: science
Priority: optional
Description: weighted finite-state acceptors and transducers on CPUs and GPUs
 Small programs that build speech decoding graphs and search them, and the C
 library behind them. They read and write the files of OpenFst and Kaldi.
END

package=$WEFT_BUILT/weft_${WEFT_VERSION}_$architecture.deb
dpkg-deb --root-owner-group -Zgzip -z6 --build "$tree" "$package" > /dev/null
echo "Wrote $package."
