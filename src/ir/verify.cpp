#include <fmt/format.h>

#include <algorithm>

#include <anydev/error.hpp>

#include "ir/group_product.hpp"
#include "ir/passes.hpp"

namespace anydev::ir {
namespace {

bool is_computable(Type type) { return bit_width(type) >= 32; }
bool is_wide_integer(Type type) { return is_integer(type) && is_computable(type); }
bool is_wide_float(Type type) { return is_float(type) && is_computable(type); }

class Verifier {
 public:
  explicit Verifier(const Kernel& kernel) : kernel_(kernel), visible_(kernel.size()), leaves_(kernel.size()) {}

  void run() {
    for (; id_ < kernel_.size(); ++id_) {
      const Instruction& instruction = kernel_[id_];
      for (const Id operand : instruction.operands) {
        require(operand < kernel_.size() && (instruction.op == Op::phi || visible_[operand]),
                "an operand is out of scope");
      }
      require(types_agree(instruction), "its types do not fit");
      follow_structure(instruction);
    }
    require(open_.empty(), "a region is not closed");
  }

 private:
  void require(bool holds, std::string_view problem) const {
    if (holds) return;
    throw Error(Reason::invalid_kernel,
                fmt::format("the IR of kernel {:?} is malformed at instruction {}: {}", kernel_.name, id_, problem),
                "this is a fault in anydev; please report it with the kernel");
  }

  bool takes(const Instruction& instruction, std::initializer_list<Type> types) const {
    return std::ranges::equal(instruction.operands, types, [&](Id id, Type type) { return kernel_[id].type == type; });
  }

  bool access_fits(const Instruction& access, Type index) const {
    if (access.memory >= kernel_.memories.size() || access.site >= kernel_.sites.size()) return false;
    const Memory& memory = kernel_.memories[access.memory];
    const Type value =
        access.op == Op::store && access.operands.size() == 2 ? kernel_[access.operands[1]].type : access.type;
    if (!is_wide_integer(index) || bit_width(value) < 8 || access.immediate + byte_size(value) > memory.element_size) {
      return false;
    }
    if (access.op == Op::load) return takes(access, {index});
    if (!memory.writable || (access.op != Op::store && !is_computable(value))) return false;
    return access.op == Op::compare_exchange ? takes(access, {index, value, value}) : takes(access, {index, value});
  }

  bool is_tile_of_halves(std::uint32_t memory) const {
    return memory < kernel_.memories.size() && kernel_.memories[memory].space == Space::shared &&
           is_half(kernel_.memories[memory].type);
  }

  bool types_agree(const Instruction& it) const {
    using enum Op;
    const Type type = it.type;
    const Type first = it.operands.empty() ? Type::none : kernel_[it.operands[0]].type;
    const Type boolean = Type::boolean;
    if (is_access(it.op)) return access_fits(it, first);
    switch (it.op) {
      case constant: return type != Type::none && it.immediate <= all_ones(type);
      case argument: return bit_width(type) >= 8;
      case thread_rank:
      case block_index:
      case block_count: return type == Type::u32 && it.immediate < 3;
      case length: return it.memory < kernel_.memories.size() && is_wide_integer(type);
      case print: return it.immediate < kernel_.messages.size();
      case declare: return it.memory < kernel_.memories.size();
      case neg:
      case abs:
      case warp_reduce:
      case warp_scan: return is_computable(type) && takes(it, {type});
      case bit_not: return (type == boolean || is_wide_integer(type)) && takes(it, {type});
      case sqrt:
      case floor:
      case ceil:
      case trunc:
      case rint: return is_wide_float(type) && takes(it, {type});
      case popcount:
      case leading_zeros:
      case trailing_zeros: return is_wide_integer(type) && takes(it, {type});
      case cast:
        return it.operands.size() == 1 && type != boolean && type != first && (!is_half(type) || first == Type::f32) &&
               (!is_half(first) || type == Type::f32);
      case bit_cast: return it.operands.size() == 1 && bit_width(type) == bit_width(first);
      case add:
      case sub:
      case mul:
      case div:
      case min:
      case max: return is_computable(type) && takes(it, {type, type});
      case rem:
      case shl:
      case shr: return is_wide_integer(type) && takes(it, {type, type});
      case bit_and:
      case bit_or:
      case bit_xor: return (type == boolean || is_wide_integer(type)) && takes(it, {type, type});
      case eq:
      case ne:
      case lt:
      case le: return type == boolean && is_computable(first) && takes(it, {first, first});
      case fma: return is_wide_float(type) && takes(it, {type, type, type});
      case scale: return type == Type::f32 && takes(it, {type, type});
      case math: return is_wide_float(type) && (takes(it, {type}) || takes(it, {type, type}));
      case select: return takes(it, {boolean, type, type});
      case shuffle: return is_computable(type) && takes(it, {type, Type::u32});
      case ballot: return type == Type::u32 && takes(it, {boolean});
      case matrix_load: return type == Type::u32 && takes(it, {Type::u32}) && is_tile_of_halves(it.memory);
      case group_product:
        return type == Type::f32 && takes(it, {Type::u32, Type::u32, type}) && is_tile_of_halves(it.memory) &&
               is_tile_of_halves(GroupProduct::of(it).right);
      case matrix_product: {
        const Type word = Type::u32;
        return type == Type::f32 && takes(it, {word, word, word, word, word, word, type, type, type, type});
      }
      case start_copy:
        return is_wide_integer(first) && takes(it, {first, Type::u32, boolean}) && it.site + 1 < kernel_.sites.size() &&
               std::max<std::uint64_t>(it.memory, it.immediate) < kernel_.memories.size() &&
               kernel_.memories[it.memory].element_size == copy_bytes &&
               kernel_.memories[it.immediate].space == Space::shared;
      case variable: return takes(it, {type});
      case get: return takes(it, {type}) && kernel_[it.operands[0]].op == variable;
      case set: return takes(it, {first, first}) && kernel_[it.operands[0]].op == variable;
      case for_range: return is_wide_integer(type) && takes(it, {type, type, type});
      case if_:
      case break_if:
      case continue_if:
      case exit_if:
      case leave: return takes(it, {boolean});
      case phi: return std::ranges::all_of(it.operands, [&](Id id) { return kernel_[id].type == type; });
      default: return it.operands.empty();
    }
  }

  /// The innermost side of a region ends: its values can no longer be used.
  void hide_region() {
    while (made_.back() != open_.back()) {
      visible_[made_.back()] = false;
      made_.pop_back();
    }
  }

  void follow_structure(const Instruction& instruction) {
    const Op op = instruction.op;
    const Id link = instruction.link;
    const bool link_is_open = std::ranges::contains(open_, link);
    if (op == Op::end || op == Op::else_) {
      require(!open_.empty() && link == open_.back() && (op == Op::end || kernel_[link].op == Op::if_),
              "it closes nothing");
      hide_region();
      if (op == Op::end) {
        visible_[link] = false;
        open_.pop_back();
      }
    } else if (op == Op::break_if || op == Op::continue_if) {
      require(link_is_open && is_traced_loop(kernel_[link].op), "it is outside its loop");
    } else if (op == Op::leave) {
      require(link_is_open && kernel_[link].op == Op::scope && instruction.immediate == leaves_[link]++,
              "it is outside its scope");
    } else if (op == Op::phi) {
      require(link < id_ && instruction.operands.size() == (kernel_[link].op == Op::repeat ? 2 : leaves_[link]),
              "it lacks a value for a way in");
    }
    visible_[id_] = true;
    made_.push_back(id_);
    if (opens_region(op)) open_.push_back(id_);
  }

  const Kernel& kernel_;
  Id id_ = 0;
  std::vector<bool> visible_;
  std::vector<std::uint32_t> leaves_;
  std::vector<Id> made_;
  std::vector<Id> open_;
};

}  // namespace

void verify(const Kernel& kernel) { Verifier(kernel).run(); }

}  // namespace anydev::ir
