#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "codegen/source/cpp_values.hpp"
#include "device/kernel_room.hpp"

namespace anydev::codegen::source {

/// What the dialects that extend C++ share: memory, arguments, faults and the block's votes. A dialect adds its
/// built-ins, and an entry point that declares these names before `body()` and reports `faulted` after it:
///
///   rank                 u32, the thread's number among the `threads_to_launch` of its block
///   memoryN, countN      a pointer to the bytes of buffer argument N, and its elements as a u32 or a u64
///   scalars              a pointer to `Kernel::scalar_bytes` bytes, aligned to 8
///   block_memory         a pointer to `block_memory_bytes` shared bytes, aligned to 16
class CppDialect : public CppValues {
 public:
  /// Clang takes 256 levels of braces.
  int deepest_loops() const final { return 100; }
  std::string leaf(const ir::Instruction& it) final;
  std::string is_in_range(const ir::Instruction& access, const std::string& index) final;
  std::string access(const ir::Instruction& it, std::span<const std::string> operands, std::string_view result) final;
  std::string fault() final;
  std::string from_lane(ir::Type type, const std::string& value, const std::string& lane, std::uint32_t reach) final;
  std::string in_any_thread(std::string_view condition) final;

 protected:
  /// What comes before a function for the device, and before the type in a pointer to each kind of memory: "device ".
  struct Qualifiers {
    std::string_view function = {}, buffer = {}, shared = {}, local = {}, scalars = {};
  };

  CppDialect(const ir::Kernel& ssa, Qualifiers qualifiers) : CppValues(ssa), qualifiers_(qualifiers) {}

  /// The definitions that go before the entry point.
  std::string prelude();
  /// Statements. Throws `missing_feature` for a field that is not aligned.
  std::string body();

  std::string_view address_space(ir::Space space) const;

  /// The u32 of a `block_index` or a `block_count`.
  virtual std::string grid(const ir::Instruction& it) = 0;
  /// Statements for an `atomic`, `exchange` or `compare_exchange`, with relaxed order. `address` points to bytes, and
  /// `operands` are those after the index. `result` is assigned the value that was replaced.
  virtual std::string atomic(const ir::Instruction& it, const std::string& address,
                             std::span<const std::string> operands, std::string_view result) = 0;
  /// The u32 `word` as a lane of the thread's warp has it. `lane` is below 32, and the whole warp is there.
  virtual std::string shuffle(const std::string& word, const std::string& lane) = 0;

 private:
  std::string declare_arrays() const;
  std::string length(std::uint32_t memory) const;
  /// As a u64, in which a negative one is out of every range.
  std::string wide_index(const ir::Instruction& access, const std::string& index);
  /// The bits of a value of that type at an address, which is a multiple of `multiple`.
  std::string place(std::string_view space, ir::Type type, const std::string& address, std::uint64_t multiple) const;

  Qualifiers qualifiers_;
  bool votes_ = false;
};

/// The shared memory that a block needs beside the kernel's arrays.
inline constexpr std::uint32_t reserved_block_memory = kernel_room::reserved_on_hip_and_metal;
/// All the shared memory that a block needs; a multiple of 16.
std::uint32_t block_memory_bytes(const ir::Signature& kernel);

}  // namespace anydev::codegen::source
