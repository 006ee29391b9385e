#pragma once

#include <array>

#include "drivers/cuda.hpp"
#include "drivers/cuda_like.hpp"

/// The part of the CUDA driver API that runs kernels. It is a table of its own so that listing needs none of it.
namespace anydev::drivers::cuda {

using Context = struct ContextObject*;

struct LaunchAttribute {
  int id;
  alignas(8) std::array<int, 16> value;
};

struct LaunchConfig {
  std::array<unsigned, 3> blocks;
  std::array<unsigned, 3> threads;
  unsigned shared_bytes;
  cuda_like::Stream stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

#define ANYDEV_CUDA_COMPUTE_CONSTANTS(X)                                               \
  X(error_ptx_version, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                        \
  X(attribute_blocks_x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                         \
  X(attribute_blocks_y, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 6)                         \
  X(attribute_blocks_z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 7)                         \
  X(function_dynamic_shared_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
  X(launch_early, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 6)

#define ANYDEV_CUDA_COMPUTE_SYMBOLS(X)                                                           \
  X(retain_context, cuDevicePrimaryCtxRetain, required, Result(Context*, Handle))                \
  X(release_context, cuDevicePrimaryCtxRelease_v2, required, Result(Handle))                     \
  X(push_context, cuCtxPushCurrent_v2, required, Result(Context))                                \
  X(pop_context, cuCtxPopCurrent_v2, required, Result(Context*))                                 \
  X(set_function_attribute, cuFuncSetAttribute, required, Result(cuda_like::Function, int, int)) \
  X(launch_with, cuLaunchKernelEx, optional, Result(const LaunchConfig*, cuda_like::Function, void**, void**))

ANYDEV_CUDA_COMPUTE_CONSTANTS(ANYDEV_DECLARE_CONSTANT)

struct ComputeApi : Api, cuda_like::Api {
  /// Throws as `Binder` does.
  explicit ComputeApi(const std::string& library) : cuda::Api(library) {
    const Binder binder(library, "install an NVIDIA driver for CUDA 11 or later");
    ANYDEV_CUDA_COMPUTE_SYMBOLS(ANYDEV_BIND_SYMBOL)
    ANYDEV_CUDA_LIKE_SYMBOLS(ANYDEV_AS_CUDA, ANYDEV_BIND_SYMBOL)
  }

  ANYDEV_CUDA_COMPUTE_SYMBOLS(ANYDEV_DECLARE_SYMBOL)
};

}  // namespace anydev::drivers::cuda
