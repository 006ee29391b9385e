#!/usr/bin/env bash
# sanitize.sh BUILD_DIR address|thread [CTEST_ARGUMENT...]: builds under that preset, and runs the tests there.
set -euo pipefail
build=$1/$2
targets=(all)
# These tests only run a compiler.
tests=(--exclude-regex '^(Builds|Refuses)\.')
if [[ $2 == thread ]]; then
  targets=({c_api,cache,client,cuda,discovery,existing,hip,leases,metal,runtime,selection,wgpu}_test)
  tests=(--label-regex "^($(IFS='|' && echo "${targets[*]}"))\$")
fi
cmake --preset "$2" -B "$build" --log-level=WARNING
cmake --build "$build" --target "${targets[@]}"

export ANYDEV_RANDOM_COUNT=${ANYDEV_RANDOM_COUNT:-10}
here=$(realpath "$(dirname "$0")/../tests")
export UBSAN_OPTIONS=print_stacktrace=1
# A forked child abandons the locks that fork took, which the search for deadlocks takes for holding them.
export TSAN_OPTIONS="halt_on_error=1:die_after_fork=0:allocator_may_return_null=1:detect_deadlocks=0"
TSAN_OPTIONS+=":suppressions='$here/unseen_ordering.txt'"
# LLVM's headers would poison memory that its libraries, which are not instrumented, then use. A simulated machine
# preloads a library ahead of the sanitizer's.
export ASAN_OPTIONS=allow_user_poisoning=0:allocator_may_return_null=1:verify_asan_link_order=0
export LSAN_OPTIONS="print_suppressions=0:suppressions='$here/leaks_of_others.txt'"
# ThreadSanitizer cannot start where addresses are as random as newer kernels make them.
setarch --addr-no-randomize \
  ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel "$(nproc)" "${tests[@]}" "${@:3}"
