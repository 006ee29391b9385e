#!/usr/bin/env bash
# no_gpu_runtimes.sh SOURCE_DIR BUILD_DIR FULL_LIBRARY COMPILER: builds anydev::device with no LLVM and no GPU runtime.
set -euo pipefail
build=$2
fail() { echo "$1" >&2 && exit 1; }

cmake -S "$1" -B "$build" -DCMAKE_CXX_COMPILER="$4" -DCMAKE_BUILD_TYPE=None -DCMAKE_DISABLE_FIND_PACKAGE_LLVM=ON \
  -DANYDEV_{KERNELS,TESTS,CUDA,HIP,METAL,WGPU}=OFF --log-level=WARNING --no-warn-unused-cli
cmake --build "$build" --target choose --parallel 2 >/dev/null

# What is in namespace anydev itself or in one of its classes; the private namespaces are in lower case.
api() { nm --dynamic --defined-only --demangle "$1" | sed -n 's/^[0-9a-f]* T //p' | grep -vE '^anydev::[a-z_]+::' | sort; }
api "$build/lib/libanydev_device.so" | grep -F 'anydev::Device::cuda(' >/dev/null
diff <(api "$3") <(api "$build/lib/libanydev_device.so")

"$build/bin/choose" --device auto --dtype auto | grep '^cpu .* in f32'
for device in cuda hip:0 metal vulkan gl:software; do
  said=$("$build/bin/choose" --device "$device" 2>&1) && fail "$device was chosen"
  [[ $said == "not_linked: "*"which has cpu"* ]] || fail "$device: $said"
done
