#!/usr/bin/env bash
# doc_samples.sh COMPILER SOURCE_DIR PAGE...: compiles each page's C++ samples, which together make one file.
set -euo pipefail
compiler=$1
cd "$2"
shift 2
for page in "$@"; do
  samples=$(sed -n '/^```cpp$/,/^```$/{/^```/!p}' "$page")
  [[ -n $samples ]] || { echo "$page has no C++ sample" && exit 1; }
  "$compiler" -std=c++20 -Iinclude -Wall -Wextra -Werror -fsyntax-only -x c++ - <<<"$samples"
done
