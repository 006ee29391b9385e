// Holds our declarations of the drivers to the vendors' own headers. Vulkan's and wgpu's come from theirs directly.

#include <cstddef>
#include <string_view>
#include <type_traits>

#include <anydev/error.hpp>

#include "drivers/cuda_compute.hpp"
#include "drivers/hip_compute.hpp"
#include "drivers/hiprtc.hpp"
#include "drivers/nvml.hpp"
#include "drivers/vendor_files.hpp"

// These come last, as they rename functions by macro.
#if __has_include(<cuda.h>)
#include <cuda.h>
#endif
#if __has_include(<nvml.h>)
#define NVML_NO_UNVERSIONED_FUNC_DEFS  // Declares the older versions too.
#include <nvml.h>
#endif
#if __has_include(<hip/hip_runtime_api.h>)
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#endif

namespace anydev::drivers {
namespace {

template <class Type>
concept Complete = requires { sizeof(Type); };

template <class Type>
concept Whole = std::is_integral_v<Type> || std::is_enum_v<Type>;

template <class Ours, class Theirs>
constexpr bool same_layout() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    // Our void* claims nothing about what it points to.
    using Target = std::remove_pointer_t<Ours>;
    return std::is_void_v<Target> || same_layout<Target, std::remove_pointer_t<Theirs>>();
  } else if constexpr (Complete<Ours> && Complete<Theirs>) {
    return sizeof(Ours) == sizeof(Theirs) && alignof(Ours) == alignof(Theirs) && Whole<Ours> == Whole<Theirs> &&
           std::is_pointer_v<Ours> == std::is_pointer_v<Theirs>;
  } else {
    return !Complete<Ours> && !Complete<Theirs>;
  }
}

template <class OurResult, class... Ours, class TheirResult, class... Theirs>
constexpr bool same_abi(OurResult (* /*ours*/)(Ours...), TheirResult (* /*theirs*/)(Theirs...)) {
  if constexpr (sizeof...(Ours) == sizeof...(Theirs)) {
    return same_layout<OurResult, TheirResult>() && (same_layout<Ours, Theirs>() && ...);
  } else {
    return false;
  }
}

// A name that the header renames would find an older ABI than the one compared. These ask for the older on purpose.
[[maybe_unused]] bool is_current(std::string_view written, std::string_view renamed) {
  return written == renamed || written == "cuDeviceGetUuid" || written == "cuEventElapsedTime" ||
         written == "hipGetDeviceProperties";
}

}  // namespace

#define SAME_ABI(ours, theirs) same_abi(std::add_pointer_t<ours>{}, std::add_pointer_t<theirs>{})
#define AS_TEXT(name) #name
#define CHECK_SYMBOL(member, symbol, need, signature)            \
  EXPECT_TRUE(SAME_ABI(signature, decltype(symbol))) << #symbol; \
  EXPECT_PRED2(is_current, #symbol, AS_TEXT(symbol));
#define CHECK_CONSTANT(name, vendor_name, value) EXPECT_EQ(name, static_cast<int>(vendor_name));

TEST(Declarations, TheComparisonTellsSignaturesApart) {
  EXPECT_TRUE(SAME_ABI(int(unsigned*, void*), Reason(int*, double*)));
  EXPECT_FALSE(SAME_ABI(int(unsigned*), int(std::size_t*)));
  EXPECT_FALSE(SAME_ABI(int(int), int(int, int)));
  EXPECT_FALSE(SAME_ABI(int(int), int(float)));
  EXPECT_FALSE(SAME_ABI(int(std::size_t), int(int*)));
}

namespace cuda {
TEST(Declarations, CudasAreThoseOfItsHeader) {
#if __has_include(<cuda.h>)
  ANYDEV_CUDA_SYMBOLS(CHECK_SYMBOL)
  ANYDEV_CUDA_CONSTANTS(CHECK_CONSTANT)
  ANYDEV_CUDA_COMPUTE_SYMBOLS(CHECK_SYMBOL)
  ANYDEV_CUDA_COMPUTE_CONSTANTS(CHECK_CONSTANT)
  EXPECT_EQ(offsetof(LaunchConfig, shared_bytes), offsetof(CUlaunchConfig, sharedMemBytes));
  EXPECT_EQ(offsetof(LaunchConfig, stream), offsetof(CUlaunchConfig, hStream));
  EXPECT_EQ(offsetof(LaunchConfig, attributes), offsetof(CUlaunchConfig, attrs));
  EXPECT_EQ(offsetof(LaunchAttribute, value), offsetof(CUlaunchAttribute, value));
  EXPECT_EQ(sizeof(LaunchAttribute), sizeof(CUlaunchAttribute));
#else
  SKIP_FOR_LACK_OF("cuda.h, from the CUDA toolkit");
#endif
}
}  // namespace cuda

namespace cuda_like {
TEST(Declarations, ThoseThatCudaSharesWithHipAreItsHeaders) {
#if __has_include(<cuda.h>)
  ANYDEV_CUDA_LIKE_SYMBOLS(ANYDEV_AS_CUDA, CHECK_SYMBOL)
  ANYDEV_CUDA_LIKE_CONSTANTS(ANYDEV_AS_CUDA, CHECK_CONSTANT)
#else
  SKIP_FOR_LACK_OF("cuda.h, from the CUDA toolkit");
#endif
}

TEST(Declarations, ThoseThatHipSharesWithCudaAreItsHeaders) {
#if __has_include(<hip/hip_runtime_api.h>)
  using Pointer = void*;
  ANYDEV_CUDA_LIKE_SYMBOLS(ANYDEV_AS_HIP, CHECK_SYMBOL)
  ANYDEV_CUDA_LIKE_CONSTANTS(ANYDEV_AS_HIP, CHECK_CONSTANT)
#else
  SKIP_FOR_LACK_OF("HIP's headers, from Debian's libamdhip64-dev");
#endif
}
}  // namespace cuda_like

namespace hiprtc {
TEST(Declarations, HiprtcsAreThoseOfItsHeader) {
#if __has_include(<hip/hip_runtime_api.h>)
  ANYDEV_HIPRTC_SYMBOLS(CHECK_SYMBOL)
  ANYDEV_HIPRTC_CONSTANTS(CHECK_CONSTANT)
#else
  SKIP_FOR_LACK_OF("HIP's headers, from Debian's libamdhip64-dev");
#endif
}
}  // namespace hiprtc

namespace nvml {
TEST(Declarations, NvmlsAreThoseOfItsHeader) {
#if __has_include(<nvml.h>)
  ANYDEV_NVML_SYMBOLS(CHECK_SYMBOL)
  ANYDEV_NVML_CONSTANTS(CHECK_CONSTANT)
  EXPECT_EQ(offsetof(MemoryInfo, total), offsetof(nvmlMemory_t, total));
  EXPECT_EQ(offsetof(MemoryInfo, free), offsetof(nvmlMemory_t, free));
  EXPECT_EQ(offsetof(MemoryDetails, used), offsetof(nvmlMemory_v2_t, used));
  EXPECT_EQ(MemoryDetails().version, nvmlMemory_v2);
  EXPECT_EQ(offsetof(ProcessInfo, id), offsetof(nvmlProcessInfo_t, pid));
#else
  SKIP_FOR_LACK_OF("nvml.h, from PyPI's nvidia-nvml-dev-cu12");
#endif
}
}  // namespace nvml

namespace hip {
TEST(Declarations, HipsAreThoseOfItsHeader) {
#if __has_include(<hip/hip_runtime_api.h>)
  ANYDEV_HIP_SYMBOLS(CHECK_SYMBOL)
  ANYDEV_HIP_CONSTANTS(CHECK_CONSTANT)
  ANYDEV_HIP_COMPUTE_SYMBOLS(CHECK_SYMBOL)
  ANYDEV_HIP_COMPUTE_CONSTANTS(CHECK_CONSTANT)
#if HIP_VERSION_MAJOR >= 6
  ANYDEV_HIP_6_SYMBOLS(CHECK_SYMBOL)
#endif
  const PropertiesLayout layout = HIP_VERSION_MAJOR >= 6 ? new_properties : old_properties;
  EXPECT_EQ(layout.size, sizeof(hipDeviceProp_t));
  EXPECT_EQ(layout.architecture_offset, offsetof(hipDeviceProp_t, gcnArchName));
#else
  SKIP_FOR_LACK_OF("HIP's headers, from Debian's libamdhip64-dev");
#endif
}
}  // namespace hip

}  // namespace anydev::drivers
