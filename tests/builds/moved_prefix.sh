#!/usr/bin/env bash
# moved_prefix.sh BUILD_DIR
set -euo pipefail
source "$(dirname "$0")/install_and_move.sh"

needed=$(find "$prefix" -type f \( -name '*.so*' -o -executable \) -exec readelf --dynamic {} + | grep NEEDED)
if grep -iE 'cuda|nvidia|hip|hsa|vulkan|wgpu|EGL|LLVM' <<<"$needed"; then fail "An installed file links the above."; fi

report=$("$prefix/bin/anydev" doctor || true)
# A long path is wrapped.
[[ ${report//[[:space:]]/} == *"helper${prefix//[[:space:]]/}/lib"* ]] || fail "The helper is not the moved one: $report"
if grep -E 'missing|cannot start|probe_crashed|does not load' <<<"$report"; then fail "$report"; fi
[[ $("$prefix/bin/anydev" select cpu) == cpu ]]
