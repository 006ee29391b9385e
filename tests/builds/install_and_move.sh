# Sourced with the build folder in $1. Installs into $scratch, which goes on exit, and then moves that to $prefix.
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
fail() { echo "$1" >&2 && exit 1; }

cmake --install "$1" --prefix "$scratch/first" >/dev/null
prefix="$scratch/moved here"
mv "$scratch/first" "$prefix"
