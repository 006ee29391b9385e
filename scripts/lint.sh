#!/usr/bin/env bash
# lint.sh BUILD_DIR [FILE...]: clang-format and clang-tidy on the files, or on all C++ in the repository.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1
shift

files=("$@")
((${#files[@]} > 0)) || mapfile -t files < <(git ls-files --cached --others --exclude-standard '*.cpp' '*.cc' '*.hpp' '*.h')

clang-format-22 --dry-run --Werror "${files[@]}"
scripts/precompile-for-lint.py "$build" scripts/clang++
# Headers are checked through the sources that include them. The count of warnings is of system headers' alone.
printf '%s\n' "${files[@]}" | sed -n '/\.cpp$/p' |
  xargs -r -P "$(nproc)" -n 1 clang-tidy-22 -p "$build" --quiet --extra-arg=-Wno-unknown-warning-option \
    --extra-arg=--gcc-install-dir="$(dirname "$(g++ -print-libgcc-file-name)")" 2>&1 |
  sed '/^[0-9]* warnings\? generated\.$/d'
echo "Lint passed on ${#files[@]} files."
