#pragma once

#include <set>
#include <vector>

#include "codegen/llvm/group_writer.hpp"
#include "codegen/llvm/spread.hpp"

namespace anydev::codegen {

enum class Prefetch : std::uint8_t { to_first_level, to_second_level, to_write };

/// The memory that a `CpuEntry` works with: its launch's arguments, and its thread's scratch, which is laid out here.
/// The arrays there have a margin of a group's widest interleaved access on either side.
class CpuFrame {
 public:
  /// Reads the arguments at the writer's insertion point.
  CpuFrame(GroupWriter& writer, llvm::Value* launch, llvm::Value* scratch_memory);

  /// As the function being written knows it.
  llvm::Value* scratch;
  /// The group being written, as a 64-bit number.
  llvm::Value* group = nullptr;

  llvm::Value* block_count(std::uint64_t axis) const { return block_counts_.at(axis); }
  llvm::Value* argument(const ir::Instruction& instruction);
  /// A local array holds the group's lanes side by side for each element.
  llvm::Value* address(std::uint32_t memory);
  llvm::Value* length(std::uint32_t memory) const { return arrays_[memory].length; }
  /// Whether it is a buffer that the kernel reaches only by `op`, with no fence that would order those accesses.
  bool is_only_used_by(std::uint32_t memory, ir::Op op) const {
    return !fenced_ && arrays_[memory].uses == std::set{op};
  }
  /// Whether two buffers have no byte in common in this launch.
  llvm::Value* are_apart(std::uint32_t first, std::uint32_t second);
  llvm::Value* is_apart_from_all(std::uint32_t buffer);

  /// Sets scratch aside, on a cache line, and gives its offset.
  std::uint64_t reserve(std::uint64_t bytes);
  llvm::Value* scratch_at(std::uint64_t offset);
  /// The current group's piece of a row that starts at `offset`.
  llvm::Value* scratch_for_group(std::uint64_t offset, std::uint64_t bytes_per_group);
  /// One of a few places with room for any value of a group, for use within one instruction.
  llvm::Value* temporary(unsigned number);
  std::uint64_t scratch_bytes() const { return used_; }

  /// Hands a `print` to the runtime.
  void print(ir::Id id);

  /// Both are 64 bits wide.
  void record_fault(llvm::Value* site_plus_one, llvm::Value* index);
  llvm::Value* address_of_zero();
  void note_streaming();
  /// A hint, for which any address will do.
  void prefetch(llvm::Value* address, Prefetch kind);

 private:
  struct Array {
    /// A buffer's; other arrays are at `offset` in the scratch.
    llvm::Value* data;
    llvm::Value* length;
    std::uint64_t offset;
    /// Of a buffer.
    std::set<ir::Op> uses = {};
  };

  llvm::Value* load_field(llvm::Type* type, llvm::Value* base, std::uint64_t offset);
  std::uint64_t local_bytes_per_group(const ir::Memory& memory) const;

  GroupWriter& w_;
  llvm::Value* launch_;
  llvm::Value* scalars_;
  std::array<llvm::Value*, 3> block_counts_{};
  std::vector<Array> arrays_;
  bool fenced_ = false;
  std::uint64_t used_;
  std::uint64_t temporaries_;
};

}  // namespace anydev::codegen
