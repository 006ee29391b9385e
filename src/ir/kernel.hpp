#pragma once

// A kernel as a flat list of typed scalar instructions, in which markers open and close nested regions. It has two
// forms. The traced form has variables, `if_` and loops, as the user wrote them. The SSA form has `scope`, `repeat`,
// `leave` and `phi`. In both, a value can be used only inside the region that made it.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <anydev/kernel_options.hpp>

#include "ir/types.hpp"

namespace anydev::ir {

/// An instruction's position, which also names its value.
using Id = std::uint32_t;
inline constexpr Id no_id = ~Id{0};

inline constexpr std::uint32_t warp_size = 32;

struct Instruction {
  Op op;
  Type type = Type::none;
  std::vector<Id> operands = {};
  std::uint64_t immediate = 0;
  Id link = no_id;
  std::uint32_t memory = 0;
  /// Index into `Kernel::sites`, for what can fault.
  std::uint32_t site = 0;
  Op combine = Op::add;
  /// The index of this access is proved to be in range, in every thread that makes it. Or this `phi` is the counter
  /// of a `for_range`, and so never wraps.
  bool in_range = false;
};

/// A buffer argument, or one scalar field of a shared or local array.
struct Memory {
  Space space;
  std::uint32_t element_size;
  /// Of an array's elements. A buffer's fields get theirs from each access.
  Type type = Type::none;
  /// An array's elements.
  std::uint32_t count = 0;
  /// A buffer's place among the kernel's parameters, from 1.
  std::uint32_t position = 0;
  bool writable = true;
  /// The kernel reads this buffer's length as 32 bits.
  bool short_length = false;
  /// It is indexed along several axes, and an access outside one is given an index that means nothing to the user.
  bool shaped = false;
};

/// What a message about a fault needs to know of the instruction.
struct Site {
  Location where;
  Op op;
  std::uint32_t memory = 0;
  Type index_type = Type::none;
};

/// What a `print` writes.
struct Message {
  std::string format;
  std::vector<Type> types;
};

/// All about a kernel but its instructions.
struct Signature {
  std::string name;
  KernelOptions options;
  std::array<std::uint32_t, 3> block{1, 1, 1};
  /// The buffers come first, in the order of their arguments.
  std::vector<Memory> memories = {};
  std::vector<Site> sites = {};
  std::vector<Message> messages = {};
  bool needs_32_bit_grid = false;

  std::uint32_t block_size() const { return block[0] * block[1] * block[2]; }
  std::uint32_t buffer_count() const;
  bool is_buffer(std::uint32_t memory) const { return memories[memory].space == Space::buffer; }
  std::uint64_t bytes_in(Space space) const;
};

struct Kernel : Signature {
  std::vector<Instruction> code = {};

  const Instruction& operator[](Id id) const { return code[id]; }
  Id size() const { return static_cast<Id>(code.size()); }
  /// Of what an access moves.
  Type accessed_type(const Instruction& access) const {
    return access.op == Op::store ? code[access.operands[1]].type : access.type;
  }
  /// Whether it is a value that a loop hands from one turn to the next.
  bool is_carried(Id id) const { return code[id].op == Op::phi && code[code[id].link].op == Op::repeat; }
  /// Up to the end of the last scalar argument that is used.
  std::uint32_t scalar_bytes() const;
  bool has(Op op) const { return std::ranges::contains(code, op, &Instruction::op); }
  /// For each instruction, how often it is an operand.
  std::vector<std::uint32_t> count_uses() const;
};

constexpr bool is_leaf(Op op) { return op <= Op::length; }
constexpr bool is_arithmetic(Op op) { return op >= Op::neg && op <= Op::math; }
constexpr bool is_comparison(Op op) { return op >= Op::eq && op <= Op::le; }
/// Its value depends on its operands and its thread alone, so it can be worked out again anywhere.
constexpr bool is_pure(Op op) { return is_leaf(op) || is_arithmetic(op); }
constexpr bool is_access(Op op) { return op >= Op::load && op <= Op::compare_exchange; }
constexpr bool is_warp_operation(Op op) { return op >= Op::shuffle && op <= Op::group_product; }
constexpr bool is_matrix_operation(Op op) { return op == Op::matrix_load || op == Op::matrix_product; }
constexpr bool is_traced_loop(Op op) { return op == Op::loop || op == Op::for_range; }
constexpr bool opens_region(Op op) {
  return op == Op::if_ || is_traced_loop(op) || op == Op::scope || op == Op::repeat;
}

/// Whether a matrix operation that comes straight after `earlier` names a later result of the same work.
inline bool are_results_of_one(const Instruction& earlier, const Instruction& it) {
  return &earlier + 1 == &it && earlier.op == it.op && earlier.operands == it.operands && earlier.memory == it.memory &&
         earlier.immediate < it.immediate && earlier.immediate / matrix_variant == it.immediate / matrix_variant;
}

/// How the regions nest.
class Regions {
 public:
  explicit Regions(const Kernel& kernel);

  /// The innermost opening instruction around `id`, or `no_id`. An opener and its `end` are outside their own region.
  Id parent(Id id) const { return parent_[id]; }
  /// The innermost `repeat` around `id`, or `no_id`.
  Id loop_around(Id id) const;
  bool is_innermost_loop(Id repeat) const;
  /// The `end` of the region that `opener`, or an `else_`, starts.
  Id end(Id opener) const { return end_[opener]; }
  /// Where an `if_`'s first side stops: its `else_` or its `end`.
  Id then_end(Id branch) const { return then_end_[branch]; }
  /// The `phi`s of a `scope` or a `repeat`.
  std::vector<Id> phis(Id opener) const;

 private:
  const Kernel& kernel_;
  std::vector<Id> parent_;
  std::vector<Id> end_;
  std::vector<Id> then_end_;
};

}  // namespace anydev::ir
