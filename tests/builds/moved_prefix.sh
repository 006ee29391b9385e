#!/usr/bin/env bash
# moved_prefix.sh BUILD_DIR
set -euo pipefail
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
fail() { echo "$1" >&2 && exit 1; }

cmake --install "$1" --prefix "$scratch/first" >/dev/null
prefix="$scratch/moved here"
mv "$scratch/first" "$prefix"

needed=$(find "$prefix" -type f \( -name '*.so*' -o -executable \) -exec readelf --dynamic {} + | grep NEEDED)
if grep -iE 'cuda|nvidia|hip|hsa|vulkan|wgpu|EGL|LLVM' <<<"$needed"; then fail "An installed file links the above."; fi

report=$("$prefix/bin/anydev" doctor || true)
# A long path is wrapped.
[[ ${report//[[:space:]]/} == *"helper${prefix//[[:space:]]/}/lib"* ]] || fail "The helper is not the moved one: $report"
if grep -E 'missing|cannot start|probe_crashed|does not load' <<<"$report"; then fail "$report"; fi
[[ $("$prefix/bin/anydev" select cpu) == cpu ]]
