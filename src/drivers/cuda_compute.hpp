#pragma once

#include <cstdint>

#include "drivers/cuda.hpp"

/// The part of the CUDA driver API that runs kernels. It is a table of its own so that listing needs none of it.
namespace anydev::drivers::cuda {

using Pointer = std::uint64_t;
using Context = struct ContextObject*;
using Stream = struct StreamObject*;
using Event = struct EventObject*;
using Module = struct ModuleObject*;
using Function = struct FunctionObject*;
using Graph = struct GraphObject*;
using GraphExec = struct GraphExecObject*;

// clang-format off
#define ANYDEV_CUDA_COMPUTE_CONSTANTS(X)                                                    \
  X(error_invalid_value, CUDA_ERROR_INVALID_VALUE, 1)                                       \
  X(error_out_of_memory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                       \
  X(error_ptx_version, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                             \
  X(error_not_ready, CUDA_ERROR_NOT_READY, 600)                                             \
  X(attribute_blocks_x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                              \
  X(attribute_blocks_y, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 6)                              \
  X(attribute_blocks_z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 7)                              \
  X(function_dynamic_shared_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)      \
  X(pointer_device_ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                         \
  X(host_memory_mapped, CU_MEMHOSTALLOC_DEVICEMAP, 2)                                       \
  X(stream_non_blocking, CU_STREAM_NON_BLOCKING, 1)                                         \
  X(event_without_timing, CU_EVENT_DISABLE_TIMING, 2)                                       \
  X(capture_relaxed, CU_STREAM_CAPTURE_MODE_RELAXED, 2)

#define ANYDEV_CUDA_COMPUTE_SYMBOLS(X)                                                                          \
  X(retain_context, cuDevicePrimaryCtxRetain, required, Result(Context*, Handle))                               \
  X(release_context, cuDevicePrimaryCtxRelease_v2, required, Result(Handle))                                    \
  X(push_context, cuCtxPushCurrent_v2, required, Result(Context))                                               \
  X(pop_context, cuCtxPopCurrent_v2, required, Result(Context*))                                                \
  X(allocate, cuMemAlloc_v2, required, Result(Pointer*, std::size_t))                                           \
  X(release, cuMemFree_v2, required, Result(Pointer))                                                           \
  X(allocate_pinned, cuMemHostAlloc, required, Result(void**, std::size_t, unsigned))                           \
  X(release_pinned, cuMemFreeHost, required, Result(void*))                                                     \
  X(pointer_attribute, cuPointerGetAttribute, required, Result(void*, int, Pointer))                            \
  X(write, cuMemcpyHtoDAsync_v2, required, Result(Pointer, const void*, std::size_t, Stream))                   \
  X(read, cuMemcpyDtoHAsync_v2, required, Result(void*, Pointer, std::size_t, Stream))                          \
  X(copy, cuMemcpyDtoDAsync_v2, required, Result(Pointer, Pointer, std::size_t, Stream))                        \
  X(set_bytes, cuMemsetD8Async, required, Result(Pointer, unsigned char, std::size_t, Stream))                  \
  X(create_stream, cuStreamCreate, required, Result(Stream*, unsigned))                                         \
  X(destroy_stream, cuStreamDestroy_v2, required, Result(Stream))                                               \
  X(wait_stream, cuStreamSynchronize, required, Result(Stream))                                                 \
  X(stream_wait_event, cuStreamWaitEvent, required, Result(Stream, Event, unsigned))                            \
  X(create_event, cuEventCreate, required, Result(Event*, unsigned))                                            \
  X(destroy_event, cuEventDestroy_v2, required, Result(Event))                                                  \
  X(record_event, cuEventRecord, required, Result(Event, Stream))                                               \
  X(query_event, cuEventQuery, required, Result(Event))                                                         \
  X(wait_event, cuEventSynchronize, required, Result(Event))                                                    \
  X(milliseconds_between, cuEventElapsedTime, required, Result(float*, Event, Event))                           \
  X(load_module, cuModuleLoadData, required, Result(Module*, const void*))                                      \
  X(unload_module, cuModuleUnload, required, Result(Module))                                                    \
  X(find_function, cuModuleGetFunction, required, Result(Function*, Module, const char*))                       \
  X(set_function_attribute, cuFuncSetAttribute, required, Result(Function, int, int))                           \
  X(launch, cuLaunchKernel, required,                                                                           \
    Result(Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream, void**, void**)) \
  X(begin_capture, cuStreamBeginCapture_v2, required, Result(Stream, int))                                      \
  X(end_capture, cuStreamEndCapture, required, Result(Stream, Graph*))                                          \
  X(destroy_graph, cuGraphDestroy, required, Result(Graph))                                                     \
  X(instantiate_graph, cuGraphInstantiateWithFlags, optional, Result(GraphExec*, Graph, unsigned long long))    \
  X(launch_graph, cuGraphLaunch, required, Result(GraphExec, Stream))                                           \
  X(destroy_graph_exec, cuGraphExecDestroy, required, Result(GraphExec))
// clang-format on

ANYDEV_CUDA_COMPUTE_CONSTANTS(ANYDEV_DECLARE_CONSTANT)

struct ComputeApi : Api {
  /// Throws as `Binder` does.
  explicit ComputeApi(const std::string& library) : Api(library) {
    const Binder binder(library, "install an NVIDIA driver for CUDA 11 or later");
    ANYDEV_CUDA_COMPUTE_SYMBOLS(ANYDEV_BIND_SYMBOL)
  }

  ANYDEV_CUDA_COMPUTE_SYMBOLS(ANYDEV_DECLARE_SYMBOL)
};

}  // namespace anydev::drivers::cuda
