#include "codegen/source/hip.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "codegen/compiler.hpp"
#include "codegen/source/cpp_dialect.hpp"
#include "codegen/source/printer.hpp"
#include "ir/print.hpp"

namespace anydev::codegen::source {
namespace {

using ir::Op;
using ir::Type;

constexpr std::string_view device_function = "__attribute__((device, always_inline)) static ";

// A wave of 64 is two warps.
constexpr std::string_view library_code = R"(typedef double f64;
{0}inline u32 from_lane(u32 word, u32 lane) {{
  const u32 own_lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0u));
  return u32(__builtin_amdgcn_ds_bpermute(i32(((own_lane & 32u) | lane) * 4u), i32(word)));
}}
template <class Float> {0}inline Float hidden(Float value) {{
  asm("" : "+v"(value));
  return value;
}}
)";

// The dispatch packet has the grid's size in threads, from its fourth word on.
constexpr std::string_view entry_code = R"(struct Buffer {{ u8* bytes; u64 count; }};
struct Launch {{ u64* fault_address; u64 fault_code; Buffer buffers[{buffers}]; u8 scalars[{scalars}]; }};
extern __attribute__((shared, aligned(16))) u8 block_memory[];
extern "C" __attribute__((global, amdgpu_flat_work_group_size({threads}, {threads}))) void {entry}(Launch launch) {{
  const u32 rank = __builtin_amdgcn_workitem_id_x();
  const u32* const grid_threads = (const u32*)__builtin_amdgcn_dispatch_ptr() + 3;
  u8* const scalars = launch.scalars;
{arguments}{body}  if (faulted) {{ *launch.fault_address = launch.fault_code; }}
}}
)";

class Hip final : public CppDialect {
 public:
  explicit Hip(const ir::Kernel& ssa) : CppDialect(ssa, {.function = device_function}) {}

  std::string print() {
    std::string arguments;
    for (std::uint32_t i = 0; i < kernel.buffer_count(); ++i) {
      arguments += fmt::format(
          "  u8* const memory{0} = launch.buffers[{0}].bytes;\n  const u64 count{0} = launch.buffers[{0}].count;\n", i);
    }
    return prelude() + fmt::format(library_code, device_function) +
           fmt::format(entry_code, fmt::arg("buffers", kernel.buffer_count()),
                       fmt::arg("scalars", kernel.scalar_bytes()), fmt::arg("threads", threads_to_launch(kernel)),
                       fmt::arg("entry", entry_name), fmt::arg("arguments", arguments), fmt::arg("body", body()));
  }

  std::string fence(const ir::Instruction& it) override {
    return fmt::format("__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, \"{}\");", it.immediate != 0 ? "agent" : "workgroup");
  }

  std::string barrier() override {
    return "__builtin_amdgcn_fence(__ATOMIC_RELEASE, \"workgroup\"); __builtin_amdgcn_s_barrier(); "
           "__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, \"workgroup\");";
  }

 private:
  std::string reinterpret(std::string_view to, const std::string& value) override {
    return fmt::format("__builtin_bit_cast({}, {})", to, value);
  }

  std::string built_in(Op op, Type type, std::span<const std::string> operands) override {
    static const std::map<Op, const char*> names{
        {Op::abs, "fabs"},          {Op::sqrt, "sqrt"},         {Op::floor, "floor"}, {Op::ceil, "ceil"},
        {Op::trunc, "trunc"},       {Op::rint, "rint"},         {Op::fma, "fma"},     {Op::popcount, "popcount"},
        {Op::leading_zeros, "clz"}, {Op::trailing_zeros, "ctz"}};
    const char* suffix = type == Type::f32 ? "f" : type == Type::u64 ? "l" : "";
    return fmt::format("__builtin_{}{}({})", names.at(op), suffix, fmt::join(operands, ", "));
  }

  std::string f32_from_f16(const std::string& bits) override {
    return fmt::format("f32({})", reinterpret("_Float16", bits));
  }

  // LLVM would take a large integer with few set bits to be exact in f16, and would join the rounding to a product.
  std::string f16_from_f32(const std::string& value) override {
    return reinterpret("u16", fmt::format("_Float16({})", hidden(value)));
  }

  std::string hidden(const std::string& value) override { return fmt::format("hidden({})", value); }

  std::string grid(const ir::Instruction& it) override {
    if (it.op == Op::block_index) return fmt::format("__builtin_amdgcn_workgroup_id_{}()", "xyz"[it.immediate]);
    return fmt::format("grid_threads[{}] / {}u", it.immediate, it.immediate == 0 ? threads_to_launch(kernel) : 1);
  }

  std::string atomic(const ir::Instruction& it, const std::string& address, std::span<const std::string> operands,
                     std::string_view result) override {
    const bool is_shared = kernel.memories[it.memory].space == ir::Space::shared;
    const std::string order = fmt::format("__ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_{}", is_shared ? "WORKGROUP" : "AGENT");
    if (it.op == Op::compare_exchange) {
      return fmt::format(
          "{0} = {1}; __hip_atomic_compare_exchange_strong(({2}*){3}, &{0}, {4}, __ATOMIC_RELAXED, {5});", result,
          operands[1], holder_of(it.type), address, operands[0], order);
    }
    static const std::map<Op, const char*> names{{Op::add, "fetch_add"},   {Op::min, "fetch_min"},
                                                 {Op::max, "fetch_max"},   {Op::bit_and, "fetch_and"},
                                                 {Op::bit_or, "fetch_or"}, {Op::bit_xor, "fetch_xor"}};
    return fmt::format("{0} = __hip_atomic_{1}(({2}*){3}, {2}({4}), {5});", result,
                       it.op == Op::exchange ? "exchange" : names.at(it.combine), ir::to_string(it.type), address,
                       operands[0], order);
  }

  std::string shuffle(const std::string& word, const std::string& lane) override {
    return fmt::format("from_lane({}, {})", word, lane);
  }
};

}  // namespace

std::string print_hip(const ir::Kernel& ssa) { return Hip(ssa).print(); }

}  // namespace anydev::codegen::source
