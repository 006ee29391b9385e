#!/usr/bin/env bash
# outside_project.sh BUILD_DIR PROJECT_DIR COMPILER: builds and runs a copy of the project against a moved installation.
set -euo pipefail
"$3" --version >/dev/null || { echo "Skipped: $3 is not installed." && exit 77; }
source "$(dirname "$0")/install_and_move.sh"

cp -r "$2" "$scratch/project"
cmake -S "$scratch/project" -B "$scratch/build" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_COMPILER="$3" \
  -DCMAKE_CXX_FLAGS='-Wall -Wextra -Wpedantic -Werror'
cmake --build "$scratch/build"
grep -F "$prefix/" <<<"$(ldd "$scratch/build/saxpy")" || fail "The program does not use the moved libraries."
# An empty cache, so that the moved library has to find its compiler.
output=$(ANYDEV_CACHE_DIR=$scratch/cache "$scratch/build/saxpy")
[[ $output == '12 24 36 ' ]] || fail "The program printed: $output"
