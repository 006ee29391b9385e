#pragma once

#include <optional>
#include <string>

#include "drivers/symbols.hpp"

/// NVIDIA's management library: free memory and owners, without a context.
namespace anydev::drivers::nvml {

using Result = int;
using Handle = struct HandleData*;

struct MemoryInfo {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

/// It tells what the driver reserves from what programs use.
struct MemoryDetails {
  unsigned version = sizeof(MemoryDetails) | 2U << 24U;
  unsigned long long total = 0;
  unsigned long long reserved = 0;
  unsigned long long free = 0;
  unsigned long long used = 0;
};

struct ProcessInfo {
  unsigned id;
  unsigned long long memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};

#define ANYDEV_NVML_CONSTANTS(X)                              \
  X(success, NVML_SUCCESS, 0)                                 \
  X(error_not_supported, NVML_ERROR_NOT_SUPPORTED, 3)         \
  X(error_insufficient_size, NVML_ERROR_INSUFFICIENT_SIZE, 7) \
  X(error_struct_version, NVML_ERROR_ARGUMENT_VERSION_MISMATCH, 25)

#define ANYDEV_NVML_SYMBOLS(X)                                                                             \
  X(init, nvmlInit_v2, required, Result())                                                                 \
  X(shutdown, nvmlShutdown, required, Result())                                                            \
  X(driver_version, nvmlSystemGetDriverVersion, optional, Result(char*, unsigned))                         \
  X(by_uuid, nvmlDeviceGetHandleByUUID, required, Result(const char*, Handle*))                            \
  X(memory, nvmlDeviceGetMemoryInfo, optional, Result(Handle, MemoryInfo*))                                \
  X(memory_details, nvmlDeviceGetMemoryInfo_v2, optional, Result(Handle, MemoryDetails*))                  \
  X(has_display, nvmlDeviceGetDisplayActive, optional, Result(Handle, int*))                               \
  X(drawers, nvmlDeviceGetGraphicsRunningProcesses_v3, optional, Result(Handle, unsigned*, ProcessInfo*))  \
  X(processes, nvmlDeviceGetComputeRunningProcesses_v3, optional, Result(Handle, unsigned*, ProcessInfo*)) \
  X(older_processes, nvmlDeviceGetComputeRunningProcesses_v2, optional, Result(Handle, unsigned*, ProcessInfo*))

ANYDEV_NVML_CONSTANTS(ANYDEV_DECLARE_CONSTANT)

struct Api {
  explicit Api(const std::string& library);

  std::string path;
  ANYDEV_NVML_SYMBOLS(ANYDEV_DECLARE_SYMBOL)
};

/// It is installed beside the CUDA driver, if at all.
std::optional<std::string> find_library(const std::string& cuda_path);

}  // namespace anydev::drivers::nvml
