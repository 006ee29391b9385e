// The WGSL dialect. Memory is arrays of 32-bit words, which WGSL requires to be atomic if any access to them is. The
// one exception is arrays of f16, where the target has it and the kernel never needs a half's bits.

#include "codegen/source/wgsl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <anydev/error.hpp>

#include "codegen/source/printer.hpp"
#include "codegen/source/wgsl_library.hpp"
#include "codegen/source/wgsl_values.hpp"

namespace anydev::codegen::source {
namespace {

using ir::Op;
using ir::Space;
using ir::Type;

constexpr std::string_view lanes_code = R"(var<workgroup> lanes: array<u32, {}>;
var<private> subgroup_reach: u32;
var<private> first_lane: u32;
fn from_lane(word: u32, rank: u32, lane: u32, reach: u32) -> u32 {{
  {}
  lanes[rank] = word;
  workgroupBarrier();
  let moved = lanes[(rank & ~31u) | lane];
  workgroupBarrier();
  return moved;
}}
)";

// A driver picks the subgroups' size and layout for each pipeline, so only the block itself can tell if they fit.
constexpr std::string_view subgroup_check_code = R"(  let last_lane = min(subgroup_lanes, 32u) - 1u;
  first_lane = own_lane & ~last_lane;
  let first_rank = subgroupShuffle(rank, first_lane);
  let misfit = first_rank != (rank & ~last_lane) || (own_lane & last_lane) != (rank & last_lane);
  subgroup_reach = select(last_lane + 1u, 0u, in_any_thread(misfit));
)";
constexpr std::string_view subgroup_shuffle_code =
    "if (reach <= subgroup_reach) { return subgroupShuffle(word, first_lane | (lane & (subgroup_reach - 1u))); }";

// Each ballot has a number of its own, so the last one's need not be cleared.
constexpr std::string_view ballot_code = R"(var<workgroup> last_carried: u32;
var<private> ballots: u32;
fn in_any_thread(condition: bool) -> bool {
  ballots += 1u;
  if (condition) { last_carried = ballots; }
  return workgroupUniformLoad(&last_carried) == ballots;
}
)";

// wgpu-native does not clear workgroup memory, though WGSL promises it.
constexpr std::string_view ballot_start_code = "  if (rank == 0u) { last_carried = 0u; }\n  workgroupBarrier();\n";

// Mesa's software drivers give a thread 65,535 turns in all, and then end each loop after one. This last loop
// needs several, since the compiler may move the first out of it.
constexpr std::string_view loop_check_code = R"(  var turns = 0u;
  for (;;) {{ turns += 1u; if (turns >= {0}) {{ break; }} }}
  if (turns != {0}) {{ fault = {1}u; }}
)";

constexpr std::string_view report_code = R"(  if (fault != 0u) {{
    if (atomicExchange(&report[0], 1u) == 0u) {{
      atomicStore(&report[1], fault); atomicStore(&report[2], {}); atomicStore(&report[3], {});
    }}
  }}
)";

/// The word of binding 0 that holds this byte.
std::string launch_word(std::size_t byte) { return fmt::format("word{}_", byte / 4); }

/// Reads those that the code names, before any branch: inside one, a software driver reads them for each thread.
std::string read_launch_words(std::string_view code, std::size_t bytes) {
  std::string reads;
  for (std::size_t byte = 0; byte < bytes; byte += 4) {
    if (code.contains(launch_word(byte)))
      reads += fmt::format("  let {} = launch[{}].{};\n", launch_word(byte), byte / 16, "xyzw"[byte / 4 % 4]);
  }
  return reads;
}

class Wgsl final : public Dialect {
 public:
  Wgsl(const ir::Kernel& kernel, WgslTarget target, std::span<const std::uint32_t> sharing)
      : kernel_(kernel), target_(target), sharing_(sharing), launch_bytes_(buffer_field(sharing.size(), 0)) {
    for (const ir::Instruction& it : kernel.code) {
      if (!ir::is_access(it.op)) continue;
      Words& words = arrays_[holder(it)];
      words.written |= it.op != Op::load;
      words.all_f16 &= kernel_.accessed_type(it) == Type::f16;
      // Another thread may be storing to the rest of the word.
      const bool shares_word = it.op == Op::store && ir::byte_size(kernel_.accessed_type(it)) < 4;
      words.atomic |= kernel.memories[it.memory].space != Space::local && (it.op > Op::store || shares_word);
    }
    native_f16_ = target.native_f16 &&
                  std::ranges::any_of(arrays_, [](const auto& array) { return array.second.all_f16; }) &&
                  std::ranges::none_of(kernel.code, [&](const ir::Instruction& it) { return needs_bits_of_f16(it); });
  }

  WgslShader print() {
    const std::string body = print_body(kernel_, *this);
    const std::uint32_t threads = threads_to_launch(kernel_);
    WgslShader shader{.text = (native_f16_ ? "enable f16;\n" : "") + wgsl_library_for(body, target_.native_int64),
                      .bindings = {},
                      .launch_bytes = static_cast<std::uint32_t>((launch_bytes_ + 15) / 16 * 16)};
    const bool loops = (shader.text + body).contains("for (");
    shader.text += fmt::format(
        "@group(0) @binding(0) var<uniform> launch: array<vec4<u32>, {}>;\n"
        "@group(0) @binding(1) var<storage, read_write> report: array<atomic<u32>, 4>;\n",
        shader.launch_bytes / 16);
    const std::string locals = declare_arrays(shader);
    const bool uses_subgroups = uses_lanes_ && target_.subgroups;
    uses_ballots_ |= uses_subgroups;
    if (uses_lanes_) shader.text += fmt::format(lanes_code, threads, uses_subgroups ? subgroup_shuffle_code : "");
    if (uses_ballots_) shader.text += ballot_code;
    shader.shared_bytes += (uses_lanes_ ? 4 * threads : 0) + (uses_ballots_ ? 4 : 0);

    std::string code =
        fmt::format("  let zero0 = {};\n  let zero1 = {};\n  var fault = 0u;\n{}{}{}{}",
                    launch_word(offsetof(WgslHeader, zeros)), launch_word(offsetof(WgslHeader, zeros) + 4), locals,
                    uses_ballots_ ? ballot_start_code : "", uses_subgroups ? subgroup_check_code : "", body);
    if (loops)
      code += fmt::format(loop_check_code, launch_word(offsetof(WgslHeader, few_turns)), +WgslFault::loop_cut_short);
    code += fmt::format(report_code, launch_word(offsetof(WgslHeader, fault_code)),
                        launch_word(offsetof(WgslHeader, fault_code) + 4));
    // Not local_invocation_index, with which lavapipe takes twice as long over neighbouring elements.
    shader.text += fmt::format(
        "@compute @workgroup_size({})\n"
        "fn main(@builtin(local_invocation_id) thread: vec3<u32>, @builtin(workgroup_id) block: vec3<u32>{}) {{\n"
        "  let rank = thread.x;\n{}{}}}\n",
        threads,
        uses_subgroups ? ", @builtin(subgroup_invocation_id) own_lane: u32, @builtin(subgroup_size) subgroup_lanes: u32"
                       : "",
        read_launch_words(code, shader.launch_bytes), code);
    return shader;
  }

  /// The time of Mesa's GL compiler grows exponentially with each level.
  int deepest_loops() const override { return 12; }

  std::string define(Type, std::string_view name, std::string_view value) override {
    return fmt::format("let {} = {};", name, value);
  }

  std::string declare(Type, std::string_view name, std::string_view initial) override {
    return fmt::format("var {} = {};", name, initial);
  }

  std::string constant(Type type, std::uint64_t bits) override {
    return is_native(type) ? fmt::format("native_f16({}u)", bits) : wgsl_constant(type, bits);
  }

  std::string leaf(const ir::Instruction& it) override {
    switch (it.op) {
      case Op::thread_rank: return "rank";
      case Op::block_index:
        return fmt::format("block.{} + {}", "xyz"[it.immediate],
                           launch_word(offsetof(WgslHeader, first_block) + 4 * it.immediate));
      case Op::block_count: return launch_word(offsetof(WgslHeader, blocks) + 4 * it.immediate);
      case Op::length: return ir::bit_width(it.type) == 64 ? "wide(" + length(it) + ", 0u)" : length(it);
      default: break;
    }
    const std::size_t byte = buffer_field(sharing_.size(), 0) + it.immediate;
    launch_bytes_ = std::max<std::size_t>(launch_bytes_, byte + ir::byte_size(it.type));
    return unpack(it.type, launch_word(byte), launch_word(byte + 4), fmt::format("{}u", byte % 4 * 8));
  }

  std::string arithmetic(const ir::Instruction& it, Type operand_type, std::span<const std::string> operands) override {
    const bool as_written = target_.ieee_floats || it.immediate == 1 || kernel_.options.floats == FloatMode::strict;
    if (it.op == Op::cast && is_native(operand_type)) return fmt::format("f32({})", operands[0]);
    const std::string result =
        wgsl_arithmetic(it.op, it.type, operand_type, operands, as_written ? Veil::operands : Veil::sums);
    // WGSL leaves the rounding open, so it is given a number that is a half already.
    return it.op == Op::cast && is_native(it.type) ? fmt::format("native_f16({})", result) : result;
  }

  std::string is_in_range(const ir::Instruction& access, const std::string& index) override {
    return has_wide_index(access) ? fmt::format("{0}.y == 0u && {0}.x < {1}", index, length(access))
                                  : fmt::format("{} < {}", index, length(access));
  }

  std::string access(const ir::Instruction& it, std::span<const std::string> operands,
                     std::string_view result) override {
    const Type type = kernel_.accessed_type(it);
    const ir::Memory& memory = kernel_.memories[it.memory];
    // Counted in words where that is exact, so that the driver can see that accesses are neighbours.
    const std::uint32_t unit = is_native(type) ? 2 : ir::byte_size(type) >= 4 ? 4 : 1;
    std::string at = fmt::format("let at = {}{} * {}u + {}u", operands[0], has_wide_index(it) ? ".x" : "",
                                 memory.element_size / unit, it.immediate / unit);
    if (memory.space == Space::buffer)
      at += fmt::format(" + {} / {}u", launch_word(buffer_field(it.memory, offsetof(WgslBuffer, offset))), unit);
    const std::uint32_t alignment = std::min(ir::byte_size(type), 4U);
    if (memory.element_size % alignment != 0 || it.immediate % alignment != 0) refuse("a field that is not aligned");

    if (is_native(type)) {
      return it.op == Op::load ? fmt::format("{}; {} = {};", at, result, word(it, "at"))
                               : fmt::format("{}; {} = {};", at, word(it, "at"), operands[1]);
    }
    const std::string first = word(it, unit == 4 ? "at" : "at / 4u");
    if (it.op == Op::load) {
      return fmt::format("{}; {} = {};", at, result,
                         unpack(type, read(it, first), read(it, word(it, "at + 1u")), "(at % 4u * 8u)"));
    }
    return at + "; " + (it.op == Op::store ? store(it, first, operands[1]) : update(it, first, operands, result));
  }

  std::string fault() override { return fmt::format("fault = {}u;", +WgslFault::out_of_range); }
  std::string fence(const ir::Instruction&) override { refuse("a fence"); }

  std::string barrier() override {
    const bool writes_buffers = std::ranges::any_of(
        arrays_, [&](const auto& array) { return array.first < sharing_.size() && array.second.written; });
    return writes_buffers ? "storageBarrier(); workgroupBarrier();" : "workgroupBarrier();";
  }

  std::string from_lane(Type type, const std::string& value, const std::string& lane, std::uint32_t reach) override {
    uses_lanes_ = true;
    const auto moved = [&](const char* part) {
      return fmt::format("from_lane({}{}, rank, {}, {}u)", wgsl_to_bits(type, value), part, lane, reach);
    };
    return ir::bit_width(type) == 64 ? unpack(type, moved(".x"), moved(".y"), {}) : wgsl_from_bits(type, moved(""));
  }

  std::string in_any_thread(std::string_view condition) override {
    uses_ballots_ = true;
    return fmt::format("in_any_thread({})", condition);
  }

 private:
  struct Words {
    bool written = false;
    bool atomic = false;
    bool all_f16 = true;
  };

  [[noreturn]] void refuse(std::string_view what) const {
    throw Error(Reason::missing_feature,
                fmt::format("kernel {:?} has {}, which WGSL cannot express", kernel_.name, what),
                "run it on the CPU or on the GPU's own runtime");
  }

  static std::size_t buffer_field(std::size_t argument, std::size_t offset) {
    return sizeof(WgslHeader) + argument * sizeof(WgslBuffer) + offset;
  }

  /// The memory whose array of words an access goes to.
  std::uint32_t holder(const ir::Instruction& it) const {
    return it.memory < sharing_.size() ? sharing_[it.memory] : it.memory;
  }
  bool is_native(Type type) const { return native_f16_ && type == Type::f16; }

  /// WGSL has no way between an f16 and its bits but through f32, which may change a NaN.
  bool needs_bits_of_f16(const ir::Instruction& it) const {
    const auto is_f16 = [&](ir::Id value) { return kernel_[value].type == Type::f16; };
    if (it.type != Type::f16 && std::ranges::none_of(it.operands, is_f16)) return false;
    switch (it.op) {
      case Op::select:
      case Op::phi: return false;
      case Op::cast: return it.type != Type::f32 && kernel_[it.operands[0]].type != Type::f32;
      case Op::constant: return (it.immediate & 0x7FFFU) > 0x7C00U;
      case Op::load:
      case Op::store: return !arrays_.at(holder(it)).all_f16;
      default: return true;
    }
  }

  bool has_wide_index(const ir::Instruction& it) const { return ir::bit_width(kernel_[it.operands[0]].type) == 64; }
  bool is_atomic(const ir::Instruction& it) const { return arrays_.at(holder(it)).atomic; }

  std::string length(const ir::Instruction& it) const {
    return it.memory < sharing_.size() ? launch_word(buffer_field(it.memory, offsetof(WgslBuffer, count)))
                                       : fmt::format("{}u", kernel_.memories[it.memory].count);
  }

  std::string word(const ir::Instruction& it, std::string_view index) const {
    return fmt::format("memory{}[{}]", holder(it), index);
  }
  std::string read(const ir::Instruction& it, const std::string& place) const {
    return is_atomic(it) ? fmt::format("atomicLoad(&{})", place) : place;
  }
  std::string write(const ir::Instruction& it, const std::string& place, std::string_view bits) const {
    return is_atomic(it) ? fmt::format("atomicStore(&{}, {});", place, bits) : fmt::format("{} = {};", place, bits);
  }

  /// A value from the word that it starts in, `shift` bits up, and the next.
  static std::string unpack(Type type, const std::string& first, const std::string& second, std::string_view shift) {
    if (ir::bit_width(type) < 32) return fmt::format("({} >> {}) & {}u", first, shift, ir::all_ones(type));
    return wgsl_from_bits(type, ir::bit_width(type) == 64 ? fmt::format("wide({}, {})", first, second) : first);
  }

  std::string store(const ir::Instruction& it, const std::string& place, const std::string& value) const {
    const Type type = kernel_.accessed_type(it);
    const std::string bits = wgsl_to_bits(type, value);
    if (ir::bit_width(type) == 32) return write(it, place, bits);
    if (ir::bit_width(type) == 64)
      return write(it, place, bits + ".x") + " " + write(it, word(it, "at + 1u"), bits + ".y");
    const std::string parts =
        fmt::format("let ones = {} << (at % 4u * 8u); let kept = ~({}u << (at % 4u * 8u)); ", bits, ir::all_ones(type));
    // The ones are spared, so that threads which store the same value never undo each other.
    return parts + (is_atomic(it) ? fmt::format("atomicAnd(&{0}, kept | ones); atomicOr(&{0}, ones);", place)
                                  : fmt::format("{0} = ({0} & kept) | ones;", place));
  }

  std::string update(const ir::Instruction& it, const std::string& place, std::span<const std::string> operands,
                     std::string_view result) {
    if (ir::bit_width(it.type) == 64) refuse("a 64-bit atomic");
    const auto bits = [&](const std::string& value) { return wgsl_to_bits(it.type, value); };
    const auto give = [&](const std::string& old) {
      return fmt::format("{} = {};", result, wgsl_from_bits(it.type, old));
    };
    if (it.op == Op::compare_exchange) {
      return fmt::format(
          "for (;;) {{ let tried = atomicCompareExchangeWeak(&{0}, {1}, {2}); {3} "
          "if (tried.exchanged || tried.old_value != {1}) {{ break; }} }}",
          place, bits(operands[2]), bits(operands[1]), give("tried.old_value"));
    }
    const bool needs_loop =
        it.type == Type::f32 || (it.type == Type::i32 && (it.combine == Op::min || it.combine == Op::max));
    if (it.op == Op::exchange || !needs_loop) {
      const std::map<Op, const char*> names{{Op::add, "Add"},     {Op::min, "Min"},   {Op::max, "Max"},
                                            {Op::bit_and, "And"}, {Op::bit_or, "Or"}, {Op::bit_xor, "Xor"}};
      return give(fmt::format("atomic{}(&{}, {})", it.op == Op::exchange ? "Exchange" : names.at(it.combine), place,
                              bits(operands[1])));
    }
    const std::string combined =
        arithmetic({it.combine, it.type}, it.type, std::array{wgsl_from_bits(it.type, "seen"), operands[1]});
    return fmt::format(
        "var seen = atomicLoad(&{0}); for (;;) {{ let tried = atomicCompareExchangeWeak(&{0}, seen, {1}); "
        "if (tried.exchanged) {{ break; }} seen = tried.old_value; }} {2}",
        place, bits(combined), give("seen"));
  }

  /// Gives the local arrays' declarations, and adds the others to the shader.
  std::string declare_arrays(WgslShader& shader) const {
    std::string locals;
    for (const auto& [number, words] : arrays_) {
      const ir::Memory& memory = kernel_.memories[number];
      const bool halves = native_f16_ && words.all_f16;
      const char* element = halves ? "f16" : words.atomic ? "atomic<u32>" : "u32";
      const std::uint64_t bytes = (std::uint64_t{memory.count} * memory.element_size + 3) / 4 * 4;
      const std::uint64_t count = bytes / (halves ? 2 : 4);
      if (memory.space == Space::local) {
        locals += fmt::format("  var memory{}: array<{}, {}>;\n", number, element, count);
      } else if (memory.space == Space::shared) {
        shader.text += fmt::format("var<workgroup> memory{}: array<{}, {}>;\n", number, element, count);
        shader.shared_bytes += bytes;
      } else {
        shader.text += fmt::format("@group(0) @binding({}) var<storage, {}> memory{}: array<{}>;\n",
                                   wgsl_first_buffer_binding + shader.bindings.size(),
                                   words.written ? "read_write" : "read", number, element);
        shader.bindings.push_back({number, words.written});
      }
    }
    return locals;
  }

  const ir::Kernel& kernel_;
  WgslTarget target_;
  std::span<const std::uint32_t> sharing_;
  std::map<std::uint32_t, Words> arrays_;
  std::size_t launch_bytes_;
  bool native_f16_ = false;
  bool uses_lanes_ = false;
  bool uses_ballots_ = false;
};

}  // namespace

WgslShader print_wgsl(const ir::Kernel& ssa, WgslTarget target, std::span<const std::uint32_t> sharing) {
  return Wgsl(ssa, target, sharing).print();
}

}  // namespace anydev::codegen::source
