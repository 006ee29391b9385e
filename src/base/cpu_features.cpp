#include "base/cpu_features.hpp"

#include <array>
#include <cstring>

#include "base/files.hpp"
#include "base/macos.hpp"
#include "base/text.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && !defined(__APPLE__)
#include <sys/auxv.h>
#endif

namespace anydev::base {
namespace {

template <class... Bit>
constexpr bool has_bits(std::uint64_t word, Bit... bit) {
  return ((word >> bit & 1U) && ...);
}

#if defined(__x86_64__)

// Each call leaves a virtual machine, at tens of microseconds, so no leaf is asked twice.
std::array<std::uint32_t, 4> cpuid(std::uint32_t leaf, std::uint32_t subleaf = 0) {
  std::array<std::uint32_t, 4> out{};
  __cpuid_count(leaf, subleaf, out[0], out[1], out[2], out[3]);
  return out;
}

CpuFeatures read_features() {
  const auto leaf1 = cpuid(1);
  X86Registers registers{.leaf1_eax = leaf1[0], .leaf1_ecx = leaf1[2]};
  if (constexpr int osxsave = 27; !has_bits(registers.leaf1_ecx, osxsave)) return decode(registers);

  std::uint32_t low = 0;
  std::uint32_t high = 0;
  asm("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  registers.xcr0 = low;
  // XSAVE is described by leaf 13, so leaf 7 exists.
  const auto leaf7 = cpuid(7);
  registers.leaf7_ebx = leaf7[1];
  registers.leaf7_ecx = leaf7[2];
  registers.leaf7_edx = leaf7[3];
  if (leaf7[0] >= 1) registers.leaf7_1_eax = cpuid(7, 1)[0];
  registers.extended1_ecx = cpuid(0x80000001)[2];
  return decode(registers);
}

std::string read_model() {
  const std::array words{cpuid(0x80000002), cpuid(0x80000003), cpuid(0x80000004)};
  std::array<char, sizeof words + 1> text{};
  std::memcpy(text.data(), words.data(), sizeof words);
  return text.data();
}

#elif defined(__APPLE__)

// Every Apple CPU in a Mac has f16 and dot products.
CpuFeatures read_features() {
  CpuFeatures features{
      InstructionSet::neon, {"neon", "fp16", "dotprod"}, true, system_number("hw.optional.arm.FEAT_BF16") != 0};
  if (features.bf16) features.extensions.emplace_back("bf16");
  return features;
}

std::string read_model() { return system_text("machdep.cpu.brand_string"); }

#else

CpuFeatures read_features() {
  CpuFeatures features;
#if defined(__aarch64__)
  const auto first = getauxval(AT_HWCAP);
  features = {InstructionSet::neon, {"neon"}, has_bits(first, 10), has_bits(getauxval(AT_HWCAP2), 14)};
  if (features.f16) features.extensions.emplace_back("fp16");
  if (features.bf16) features.extensions.emplace_back("bf16");
  if (has_bits(first, 20)) features.extensions.emplace_back("dotprod");
  if (has_bits(first, 22)) features.extensions.emplace_back("sve");
#endif
  return features;
}

// Arm has no name for itself; its identification register at least tells models apart.
std::string read_model() {
  const std::string id = read_text("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
  return id.size() > 8 ? "Arm CPU 0x" + id.substr(id.size() - 8) : "";
}

#endif

}  // namespace

std::string_view to_string(InstructionSet level) {
  return std::array{"generic", "x86-64", "x86-64-v3", "x86-64-v4", "aarch64"}.at(static_cast<std::size_t>(level));
}

CpuFeatures decode(const X86Registers& registers) {
  // SSE3 to SSE4.2, FMA, CMPXCHG16B, MOVBE, POPCNT, OSXSAVE, AVX, F16C; BMI1, AVX2, BMI2; LZCNT; XMM and YMM state.
  const bool v3 = has_bits(registers.leaf1_ecx, 0, 9, 12, 13, 19, 20, 22, 23, 27, 28, 29) &&
                  has_bits(registers.leaf7_ebx, 3, 5, 8) && has_bits(registers.extended1_ecx, 5) &&
                  has_bits(registers.xcr0, 1, 2);
  // F, DQ, CD, BW, VL; mask and ZMM state.
  const bool v4 = v3 && has_bits(registers.leaf7_ebx, 16, 17, 28, 30, 31) && has_bits(registers.xcr0, 5, 6, 7);

  CpuFeatures features{.level = v4   ? InstructionSet::x86_64_v4
                                : v3 ? InstructionSet::x86_64_v3
                                     : InstructionSet::x86_64,
                       .extensions = {"sse2"},
                       .f16 = v4 && has_bits(registers.leaf7_edx, 23),
                       .bf16 = v4 && has_bits(registers.leaf7_1_eax, 5)};
  // Intel's family 6, from Skylake, which brought CLFLUSHOPT, until Alder Lake, which brought SERIALIZE.
  features.slow_addition = v3 && (registers.leaf1_eax >> 8U & 15U) == 6 && has_bits(registers.leaf7_ebx, 23) &&
                           !has_bits(registers.leaf7_edx, 14);
  std::vector<std::string>& extensions = features.extensions;
  if (v3) extensions.insert(extensions.end(), {"avx2", "fma", "f16c", "bmi2"});
  if (v4) extensions.emplace_back("avx512");
  if (v4 && has_bits(registers.leaf7_ecx, 11)) extensions.emplace_back("avx512_vnni");
  if (features.f16) extensions.emplace_back("avx512_fp16");
  if (features.bf16) extensions.emplace_back("avx512_bf16");
  return features;
}

const CpuFeatures& cpu_features() {
  static const CpuFeatures features = read_features();
  return features;
}

const std::string& cpu_model() {
  static const std::string model = [] {
    const std::string name = printable(trim(read_model()));
    return name.empty() ? "CPU" : name;
  }();
  return model;
}

}  // namespace anydev::base
