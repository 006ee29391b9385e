#!/usr/bin/env bash
# doc_samples.sh COMPILER SOURCE_DIR: compiles each page's C++ samples, which together make one file.
set -euo pipefail
cd "$2"
pages=$(grep -l '^```cpp$' ./*.md docs/*.md)
for page in $pages; do
  echo "$page"
  sed -n '/^```cpp$/,/^```$/{/^```/!p}' "$page" | "$1" -std=c++23 -Iinclude -Wall -Wextra -Werror -fsyntax-only -x c++ -
done
