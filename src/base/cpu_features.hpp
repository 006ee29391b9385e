#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace anydev::base {

/// A level of vector instructions that both the processor and the system allow.
enum class InstructionSet : std::uint8_t {
  /// A processor that is neither x86-64 nor 64-bit Arm.
  generic,
  /// SSE2.
  x86_64,
  /// AVX2, FMA, F16C and BMI2.
  x86_64_v3,
  /// AVX-512 F, BW, CD, DQ and VL.
  x86_64_v4,
  neon,
};

/// "x86-64", "x86-64-v3" and "x86-64-v4", as compilers name them; "aarch64".
std::string_view to_string(InstructionSet level);

struct CpuFeatures {
  InstructionSet level = InstructionSet::generic;
  /// The extensions that matter to numeric code, in lower case.
  std::vector<std::string> extensions;
  /// Whether it computes in these types, and does not merely convert them.
  bool f16 = false;
  bool bf16 = false;
  /// Whether adding floats takes as long as a fused multiply-add.
  bool slow_addition = false;
};

/// What CPUID and XGETBV say.
struct X86Registers {
  std::uint32_t leaf1_eax = 0;
  std::uint32_t leaf1_ecx = 0;
  std::uint32_t leaf7_ebx = 0;
  std::uint32_t leaf7_ecx = 0;
  std::uint32_t leaf7_edx = 0;
  std::uint32_t leaf7_1_eax = 0;
  std::uint32_t extended1_ecx = 0;
  /// The register files that the system saves. A hypervisor can turn one off and leave its CPUID bits on.
  std::uint64_t xcr0 = 0;
};

CpuFeatures decode(const X86Registers& registers);

const CpuFeatures& cpu_features();
const std::string& cpu_model();

}  // namespace anydev::base
