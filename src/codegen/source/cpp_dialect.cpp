#include "codegen/source/cpp_dialect.hpp"

#include <fmt/format.h>

#include <array>

#include <anydev/error.hpp>

#include "codegen/array_layout.hpp"
#include "codegen/source/printer.hpp"

namespace anydev::codegen::source {
namespace {

using ir::Op;
using ir::Space;
using ir::Type;

// Each vote has a number of its own, so the last one's need not be cleared.
constexpr std::string_view vote_code =
    R"({0}inline bool in_any_thread(bool condition, {1}u32* last_carried, u32 vote) {{
  if (condition) {{ *last_carried = vote; }}
  {2}
  const bool carried = *last_carried == vote;
  {2}
  return carried;
}}
)";

constexpr std::string_view first_vote_code = R"(  {0}u32* const last_carried = ({0}u32*)(block_memory + {1}u);
  u32 votes = 0u;
  if (rank == 0u) {{ *last_carried = 0u; }}
  {2}
)";

}  // namespace

std::uint32_t block_memory_bytes(const ir::Signature& kernel) {
  return static_cast<std::uint32_t>((kernel.bytes_in(Space::shared) + 15) / 16 * 16) + reserved_block_memory;
}

std::string CppDialect::prelude() {
  return std::string(type_names) + fmt::format(vote_code, qualifiers_.function, qualifiers_.shared, barrier());
}

std::string CppDialect::body() {
  const std::string statements = print_body(kernel, *this);
  std::string text = "  bool faulted = false;\n" + declare_arrays();
  if (votes_) {
    text +=
        fmt::format(first_vote_code, qualifiers_.shared, block_memory_bytes(kernel) - reserved_block_memory, barrier());
  }
  return text + statements;
}

std::string CppDialect::declare_arrays() const {
  std::string text;
  for (const auto [i, offset] : lay_out_arrays(kernel)) {
    const ir::Memory& memory = kernel.memories[i];
    const std::string start =
        memory.space == Space::shared ? fmt::format("block_memory + {}u", offset) : fmt::format("array{}", i);
    if (memory.space == Space::local)
      text += fmt::format("  {} {}[{}];\n", holder_of(bits_of(memory.type)), start, memory.count);
    text += fmt::format("  {0}u8* const memory{1} = ({0}u8*)({2});\n", address_space(memory.space), i, start);
  }
  return text;
}

std::string_view CppDialect::address_space(Space space) const {
  return space == Space::buffer ? qualifiers_.buffer : space == Space::shared ? qualifiers_.shared : qualifiers_.local;
}

std::string CppDialect::length(std::uint32_t memory) const {
  return kernel.is_buffer(memory) ? fmt::format("count{}", memory) : fmt::format("{}u", kernel.memories[memory].count);
}

std::string CppDialect::place(std::string_view space, Type type, const std::string& address,
                              std::uint64_t multiple) const {
  if ((multiple & (ir::byte_size(type) - 1)) == 0)
    return fmt::format("*({}{}*)({})", space, holder_of(bits_of(type)), address);
  throw Error(Reason::missing_feature, fmt::format("kernel {:?} has a field that is not aligned", kernel.name),
              "do not pack the struct, or run the kernel on the CPU");
}

std::string CppDialect::leaf(const ir::Instruction& it) {
  if (it.op == Op::thread_rank) return "rank";
  if (it.op == Op::length) return fmt::format("{}({})", holder_of(it.type), length(it.memory));
  if (it.op != Op::argument) return grid(it);
  return from_bits(it.type,
                   place(qualifiers_.scalars, it.type, fmt::format("scalars + {}u", it.immediate), it.immediate));
}

std::string CppDialect::wide_index(const ir::Instruction& access, const std::string& index) {
  return arithmetic({Op::cast, Type::u64}, kernel[access.operands[0]].type, std::array{index});
}

std::string CppDialect::is_in_range(const ir::Instruction& access, const std::string& index) {
  return fmt::format("{} < {}", wide_index(access, index), length(access.memory));
}

std::string CppDialect::access(const ir::Instruction& it, std::span<const std::string> operands,
                               std::string_view result) {
  const ir::Memory& memory = kernel.memories[it.memory];
  const Type type = kernel.accessed_type(it);
  const std::string address = fmt::format("memory{} + {} * {}u + {}u", it.memory, wide_index(it, operands[0]),
                                          memory.element_size, it.immediate);
  const std::string bits = place(address_space(memory.space), type, address, memory.element_size | it.immediate);
  if (it.op == Op::load) return fmt::format("{} = {};", result, from_bits(type, bits));
  if (it.op == Op::store) return fmt::format("{} = {};", bits, to_bits(type, operands[1]));
  return atomic(it, "(" + address + ")", operands.subspan(1), result);
}

std::string CppDialect::fault() { return "faulted = true;"; }

std::string CppDialect::from_lane(Type type, const std::string& value, const std::string& lane, std::uint32_t) {
  const std::string bits = to_bits(type, value);
  if (ir::bit_width(type) == 32) return from_bits(type, shuffle(bits, lane));
  return from_bits(type, fmt::format("u64({}) | u64({}) << 32u", shuffle(fmt::format("u32({})", bits), lane),
                                     shuffle(fmt::format("u32({} >> 32u)", bits), lane)));
}

std::string CppDialect::in_any_thread(std::string_view condition) {
  votes_ = true;
  return fmt::format("in_any_thread({}, last_carried, ++votes)", condition);
}

}  // namespace anydev::codegen::source
