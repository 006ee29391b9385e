#!/usr/bin/env bash
# compile_for_macos.sh SOURCE_DIR ZIG_LIB FMT_INCLUDE: what touches the system, and the Metal runtime, must compile for
# Apple silicon. Zig's distribution holds the C headers of macOS, and a libc++.
set -euo pipefail
if ! command -v clang++-22 >/dev/null || [[ ! -d $2/libcxx ]]; then
  echo "This needs clang++-22, and PyPI's ziglang"
  [[ -v ANYDEV_REQUIRE_VENDOR_FILES ]] && exit 1 || exit 77
fi

# None of Linux's headers may be found.
only_fmt=$(mktemp -d)
trap 'rm -rf "$only_fmt"' EXIT
ln -s "$3/fmt" "$only_fmt"
cd "$1"
clang++-22 --target=arm64-apple-macos14 -std=c++23 -fsyntax-only -Wall -Wextra -Werror -Iinclude -Isrc \
  -nostdlibinc -isystem "$2/libcxx/include" -isystem "$only_fmt" -idirafter "$2/libc/include/any-darwin-any" \
  -D_LIBCPP_{ABI_VERSION=1,ABI_NAMESPACE=__1,HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE,PSTL_BACKEND_SERIAL} \
  -D_LIBCPP_ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE \
  -D_LIBCPP_HAS_{THREADS,THREAD_API_PTHREAD,MONOTONIC_CLOCK,FILESYSTEM,LOCALIZATION,UNICODE,WIDE_CHARACTERS}=1 \
  -D_LIBCPP_HAS_RANDOM_DEVICE=1 \
  src/base/*.cpp src/drivers/metal.cpp src/runtime/metal/*.cpp
