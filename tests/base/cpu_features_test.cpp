#include "base/cpu_features.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"

namespace anydev::base {

constexpr X86Registers everything{~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, 0xE7};

TEST(CpuFeatures, Avx512ThatTheHypervisorHasOffIsNotUsed) {
  EXPECT_EQ(decode(everything).level, InstructionSet::x86_64_v4);

  X86Registers registers = everything;
  registers.xcr0 = 0x7;
  const CpuFeatures features = decode(registers);
  EXPECT_EQ(features.level, InstructionSet::x86_64_v3);
  EXPECT_FALSE(std::ranges::contains(features.extensions, "avx512"));
  EXPECT_FALSE(features.bf16);

  registers.xcr0 = 0x3;
  EXPECT_EQ(decode(registers).level, InstructionSet::x86_64);
}

TEST(CpuFeatures, ALevelNeedsAllItsParts) {
  X86Registers no_fma = everything;
  no_fma.leaf1_ecx &= ~(1U << 12U);
  EXPECT_EQ(decode(no_fma).level, InstructionSet::x86_64);

  X86Registers no_vector_lengths = everything;
  no_vector_lengths.leaf7_ebx &= ~(1U << 31U);
  EXPECT_EQ(decode(no_vector_lengths).level, InstructionSet::x86_64_v3);
}

TEST(CpuFeatures, OnlyIntelFromSkylakeToTigerLakeAddsSlowly) {
  const auto adds_slowly = [](std::uint32_t signature, bool clflushopt, bool serialize) {
    X86Registers registers = everything;
    registers.leaf1_eax = signature;
    if (!clflushopt) registers.leaf7_ebx &= ~(1U << 23U);
    if (!serialize) registers.leaf7_edx &= ~(1U << 14U);
    return decode(registers).slow_addition;
  };
  EXPECT_FALSE(adds_slowly(0x306F2, false, false)) << "Haswell";
  EXPECT_TRUE(adds_slowly(0x50654, true, false)) << "Skylake";
  EXPECT_FALSE(adds_slowly(0x806F8, true, true)) << "Sapphire Rapids";
  EXPECT_FALSE(adds_slowly(0xA00F11, true, false)) << "Zen 3";
}

TEST(CpuFeatures, AgreeWithTheKernelOnThisMachine) {
  const std::string flags = read_text("/proc/cpuinfo");
  if (!flags.contains(" sse2 ")) GTEST_SKIP() << "this is not an x86 machine";
  EXPECT_EQ(cpu_features().level >= InstructionSet::x86_64_v3, flags.contains(" avx2 "));
  EXPECT_EQ(cpu_features().level == InstructionSet::x86_64_v4, flags.contains(" avx512vl "));
  EXPECT_TRUE(flags.contains(cpu_model()));
}

}  // namespace anydev::base
