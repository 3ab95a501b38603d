# shellcheck shell=bash
# What the scripts here share. make/install.mk runs them, in the root of the sources.
set -euo pipefail
umask 022

# Lists each installed file, relative to the prefix.
manifest=share/weft/installed-files

fail() {
  echo "${0##*/}: error: $*" >&2
  exit 1
}

# Prints the folder that the files go to.
destination() {
  [[ $PREFIX == /* ]] || fail "PREFIX must be an absolute path, but is '$PREFIX'"
  echo "$DESTDIR$PREFIX"
}

# Removes what the manifest under $1 lists. Folders go only if they are weft's own, and empty.
remove_installed() (
  cd "$1" || exit
  local files folder
  mapfile -t files < "$manifest"
  rm -f -- "${files[@]}" "$manifest"
  for folder in {include,libexec,share,share/doc}/weft; do
    [[ ! -d $folder ]] || find "$folder" -type d -empty -delete
  done
)
