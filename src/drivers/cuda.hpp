#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "drivers/symbols.hpp"

/// The CUDA driver API, declared here so that building needs no toolkit.
namespace anydev::drivers::cuda {

using Result = int;
using Handle = int;

struct Uuid {
  std::array<unsigned char, 16> bytes;
};

#define ANYDEV_CUDA_CONSTANTS(X)                                                               \
  X(success, CUDA_SUCCESS, 0)                                                                  \
  X(error_invalid_value, CUDA_ERROR_INVALID_VALUE, 1)                                          \
  X(error_not_initialized, CUDA_ERROR_NOT_INITIALIZED, 3)                                      \
  X(error_stub_library, CUDA_ERROR_STUB_LIBRARY, 34)                                           \
  X(error_device_unavailable, CUDA_ERROR_DEVICE_UNAVAILABLE, 46)                               \
  X(error_no_device, CUDA_ERROR_NO_DEVICE, 100)                                                \
  X(error_invalid_device, CUDA_ERROR_INVALID_DEVICE, 101)                                      \
  X(error_not_licensed, CUDA_ERROR_DEVICE_NOT_LICENSED, 102)                                   \
  X(error_not_supported, CUDA_ERROR_NOT_SUPPORTED, 801)                                        \
  X(error_system_not_ready, CUDA_ERROR_SYSTEM_NOT_READY, 802)                                  \
  X(error_driver_mismatch, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803)                             \
  X(error_compat_not_supported, CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, 804)                \
  X(error_first_mps, CUDA_ERROR_MPS_CONNECTION_FAILED, 805)                                    \
  X(error_last_mps, CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED, 809)                               \
  X(error_unknown, CUDA_ERROR_UNKNOWN, 999)                                                    \
  X(attribute_block_size, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                        \
  X(attribute_shared_memory, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8)               \
  X(attribute_clock_khz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13)                                   \
  X(attribute_multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                   \
  X(attribute_integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED, 18)                                  \
  X(attribute_compute_mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 20)                              \
  X(attribute_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                         \
  X(attribute_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                         \
  X(attribute_shared_memory_opt_in, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
  X(compute_mode_prohibited, CU_COMPUTEMODE_PROHIBITED, 2)                                     \
  X(compute_mode_exclusive, CU_COMPUTEMODE_EXCLUSIVE_PROCESS, 3)

// The symbols carry their version: a plain name would find the oldest ABI.
#define ANYDEV_CUDA_SYMBOLS(X)                                                   \
  X(init, cuInit, required, Result(unsigned))                                    \
  X(driver_version, cuDriverGetVersion, optional, Result(int*))                  \
  X(error_name, cuGetErrorName, optional, Result(Result, const char**))          \
  X(device_count, cuDeviceGetCount, required, Result(int*))                      \
  X(device, cuDeviceGet, required, Result(Handle*, int))                         \
  X(device_name, cuDeviceGetName, required, Result(char*, int, Handle))          \
  X(device_attribute, cuDeviceGetAttribute, required, Result(int*, int, Handle)) \
  X(device_memory, cuDeviceTotalMem_v2, required, Result(std::size_t*, Handle))  \
  X(device_uuid, cuDeviceGetUuid_v2, optional, Result(Uuid*, Handle))            \
  X(card_uuid, cuDeviceGetUuid, optional, Result(Uuid*, Handle))                 \
  X(device_pci_address, cuDeviceGetPCIBusId, optional, Result(char*, int, Handle))

ANYDEV_CUDA_CONSTANTS(ANYDEV_DECLARE_CONSTANT)

struct Api {
  /// Throws as `Binder` does. It does not call `init`.
  explicit Api(const std::string& library);

  /// "error 803 (CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)".
  std::string describe(Result result) const;

  std::string path;
  ANYDEV_CUDA_SYMBOLS(ANYDEV_DECLARE_SYMBOL)
};

/// What to give `Api`; empty if there is no driver. Loads nothing.
std::optional<std::string> find_library();

}  // namespace anydev::drivers::cuda
