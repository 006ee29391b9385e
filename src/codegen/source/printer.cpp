// These languages have no jump out of several scopes, and every thread of a block must run each barrier. So a thread
// that leaves a scope is "parked": a variable holds the scope until its end. Parked threads branch around code where
// they can. Where the block has to meet, they idle through it with their effects masked off.

#include "codegen/source/printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include <anydev/error.hpp>

#include "codegen/source/lockstep.hpp"
#include "ir/evaluate.hpp"

namespace anydev::codegen::source {
namespace {

using ir::Id;
using ir::Op;
using ir::Type;

/// Past this many levels of braces, masks take the place of branches, and only loops go deeper. Mesa's software
/// drivers give wrong results past 80.
constexpr int deepest_branch = 40;
constexpr const char* running = "parked == 0u";

class Printer {
 public:
  Printer(const ir::Kernel& kernel, Dialect& dialect)
      : kernel_(kernel), regions_(kernel), lockstep_(kernel, regions_), dialect_(dialect) {}

  std::string run() {
    const bool has_extra_threads = threads_to_launch(kernel_) != kernel_.block_size();
    line(dialect_.declare(Type::u32, "parked", "0u"));
    if (has_extra_threads) line(fmt::format("if ({} >= {}u) {{ {} }}", rank(), kernel_.block_size(), park(0)));
    write_region(0, has_extra_threads);
    return std::move(text_);
  }

 private:
  /// The scopes that threads may be parked for.
  using Targets = std::set<Id>;

  struct Flow {
    Id region;
    /// Parked threads may run the next statement.
    bool masked;
    Targets targets = {};
  };

  void line(std::string_view statement) { text_ += fmt::format("{:{}}{}\n", "", 2 * depth_, statement); }
  void open(std::string_view head) {
    line(fmt::format("{} {{", head));
    ++depth_;
  }
  void open_if(std::string_view condition) { open(fmt::format("if ({})", condition)); }
  void close_to(int depth) {
    while (depth_ > depth) {
      --depth_;
      line("}");
    }
  }

  static std::string name(Id id) { return name_of_value(id); }
  static std::string carried(Id phi) { return fmt::format("next{}", phi); }
  static std::string park(Id scope) { return fmt::format("parked = {}u;", scope + 1); }
  static std::string when_running(const Flow& flow, const std::string& condition) {
    return flow.masked ? fmt::format("{} && {}", running, condition) : condition;
  }
  std::string rank() { return dialect_.leaf({Op::thread_rank, Type::u32}); }

  std::vector<std::string> operands_of(const ir::Instruction& it) const {
    std::vector<std::string> names(it.operands.size());
    std::ranges::transform(it.operands, names.begin(), name);
    return names;
  }

  /// Whether threads may branch around the rest of the region, from `id` on.
  bool may_skip_rest(const Flow& flow, Id id) const {
    const Id first = kernel_[flow.region].op == Op::repeat ? flow.region : id;
    return depth_ < deepest_branch && !lockstep_.meets_in(first, regions_.end(flow.region));
  }

  Targets write_region(Id region, bool masked) {
    Flow flow{region, masked};
    const int depth = depth_;
    for (Id id = region + 1; id < regions_.end(region); ++id) {
      const ir::Instruction& it = kernel_[id];
      if (flow.masked && it.op != Op::phi && may_skip_rest(flow, id)) {
        open_if(running);
        flow.masked = false;
      }
      if (ir::opens_region(it.op)) {
        write_nested(flow, id);
        id = regions_.end(id);
      } else if (it.op == Op::leave) {
        write_leave(flow, id);
      } else {
        write_simple(flow, id);
      }
    }
    if (kernel_[region].op == Op::repeat) {
      for (const Id phi : regions_.phis(region))
        line(fmt::format("{} = {};", carried(phi), name(kernel_[phi].operands[1])));
    }
    close_to(depth);
    return flow.targets;
  }

  void write_nested(Flow& flow, Id region) {
    const bool is_scope = kernel_[region].op == Op::scope;
    for (const Id phi : regions_.phis(region)) {
      const ir::Instruction& it = kernel_[phi];
      line(is_scope ? dialect_.declare(it.type, name(phi), dialect_.constant(it.type, 0))
                    : dialect_.declare(it.type, carried(phi), name(it.operands[0])));
    }
    const int depth = depth_;
    const bool meets = lockstep_.meets_in(region);
    const bool idles_through = meets || (is_scope && depth_ >= deepest_branch);
    // With no thread running, a loop's bounds may be anything.
    if (flow.masked && !(idles_through && is_scope)) open_if(meets ? dialect_.in_any_thread(running) : running);
    const bool masked = flow.masked && idles_through;
    Targets targets = is_scope ? write_region(region, masked) : write_loop(region, masked);
    close_to(depth);
    if (targets.erase(region) != 0) line(fmt::format("if (parked == {}u) {{ parked = 0u; }}", region + 1));
    flow.masked |= !targets.empty();
    flow.targets.merge(targets);
  }

  Targets write_loop(Id repeat, bool masked) {
    if (++open_loops_ > dialect_.deepest_loops()) {
      throw Error(Reason::missing_feature,
                  fmt::format("kernel {:?} nests its loops more than {} deep, the most for this device", kernel_.name,
                              dialect_.deepest_loops()),
                  "join some of them into one, or run it on the CPU");
    }
    const bool votes = lockstep_.meets_in(repeat) && !lockstep_.ends_together(repeat);
    const int depth = depth_;
    open("for (;;)");
    Targets targets = write_region(repeat, masked || votes);
    if (votes) {
      line(fmt::format("if (!{}) {{ break; }}", dialect_.in_any_thread(running)));
    } else if (!targets.empty()) {
      line("if (parked != 0u) { break; }");
    }
    close_to(depth);
    --open_loops_;
    targets.merge(left_by_break_[repeat]);
    return targets;
  }

  /// The innermost loop that a leave jumps out of, if a `break` can do that.
  Id loop_to_break(Id leave) const {
    for (Id region = regions_.parent(leave); region != kernel_[leave].link; region = regions_.parent(region)) {
      if (kernel_[region].op == Op::repeat)
        return !lockstep_.meets_in(region) || lockstep_.ends_together(region) ? region : ir::no_id;
    }
    return ir::no_id;
  }

  void write_leave(Flow& flow, Id id) {
    const ir::Instruction& it = kernel_[id];
    const std::string condition = name(it.operands[0]);
    std::string results;
    for (const Id phi : regions_.phis(it.link))
      results += fmt::format("{} = {}; ", name(phi), name(kernel_[phi].operands.at(it.immediate)));

    if (const Id loop = loop_to_break(id); loop != ir::no_id) {
      if (flow.masked || regions_.end(loop) + 1 != regions_.end(it.link)) {
        results += park(it.link) + " ";
        left_by_break_[loop].insert(it.link);
      }
      if (flow.masked && lockstep_.meets_in(loop))
        return line(fmt::format("if ({}) {{ if ({}) {{ {}}} break; }}", condition, running, results));
      return line(fmt::format("if ({}) {{ {}break; }}", when_running(flow, condition), results));
    }

    // If the whole block goes one way, it may go around barriers too.
    const bool together = it.link == flow.region && depth_ < deepest_branch && lockstep_.agrees_on(it.operands[0]);
    const bool branches = !flow.masked && (together || may_skip_rest(flow, id));
    const bool is_last = id + 1 == regions_.end(flow.region);
    if (it.link != flow.region || !(branches || is_last)) {
      results += park(it.link) + " ";
      flow.targets.insert(it.link);
    }
    if (is_last && results.empty()) return;
    const std::string taken = fmt::format("if ({}) {{ {}}}", when_running(flow, condition), results);
    if (!branches || is_last) {
      flow.masked = true;
      return line(taken);
    }
    results.empty() ? open_if("!" + condition) : open(taken + " else");
  }

  void write_simple(const Flow& flow, Id id) {
    const ir::Instruction& it = kernel_[id];
    const auto define = [&](const std::string& value) { line(dialect_.define(it.type, name(id), value)); };
    if (it.op == Op::constant) return define(dialect_.constant(it.type, it.immediate));
    if (ir::is_leaf(it.op)) return define(dialect_.leaf(it));
    if (ir::is_arithmetic(it.op)) return define(dialect_.arithmetic(it, kernel_[it.operands[0]].type, operands_of(it)));
    if (ir::is_access(it.op)) return write_access(flow, id);
    if (ir::is_warp_operation(it.op)) return define(across_warp(flow, it));
    if (it.op == Op::barrier) return line(dialect_.barrier());
    if (it.op == Op::fence) return line(dialect_.fence(it));
    if (it.op == Op::phi && kernel_[it.link].op == Op::repeat) define(carried(id));
  }

  void write_access(const Flow& flow, Id id) {
    const ir::Instruction& it = kernel_[id];
    if (it.op != Op::store) line(dialect_.declare(it.type, name(id), dialect_.constant(it.type, 0)));
    std::string statement = fmt::format("{{ {} }}", dialect_.access(it, operands_of(it), name(id)));
    if (kernel_.options.checked && !it.in_range) {
      statement = fmt::format("if ({}) {} else {{ {} }}", dialect_.is_in_range(it, name(it.operands[0])), statement,
                              dialect_.fault());
    }
    line(flow.masked ? fmt::format("if ({}) {{ {} }}", running, statement) : statement);
  }

  std::string temporary(Type type, const std::string& value) {
    std::string made = fmt::format("t{}", temporaries_++);
    line(dialect_.define(type, made, value));
    return made;
  }

  /// For `select`, and for operations whose operands have the result's type.
  std::string compute(Op op, Type type, const std::vector<std::string>& operands) {
    return temporary(type, dialect_.arithmetic({op, type}, op == Op::select ? Type::boolean : type, operands));
  }

  std::string across_warp(const Flow& flow, const ir::Instruction& it) {
    const Type type = it.type;
    const std::string lane = temporary(Type::u32, rank() + " & 31u");
    const Op combine = it.op == Op::ballot ? Op::bit_or : it.combine;
    const bool is_arithmetic = it.op == Op::warp_reduce || it.op == Op::warp_scan;

    std::string value = name(it.operands[0]);
    if (it.op == Op::ballot) value = compute(Op::select, type, {value, temporary(type, "1u << " + lane), "0u"});
    if (flow.masked) {
      const std::string absent = dialect_.constant(type, is_arithmetic ? ir::identity_of(combine, type) : 0);
      value = compute(Op::select, type, {running, value, absent});
    }
    if (it.op == Op::shuffle) return dialect_.from_lane(type, value, name(it.operands[1]) + " & 31u", ir::warp_size);

    for (std::uint32_t half = 1; half < ir::warp_size; half *= 2) {
      // The last lane of the other half holds that half's total.
      const std::string other = temporary(
          type, dialect_.from_lane(type, value, fmt::format("({} ^ {}u) | {}u", lane, half, half - 1), 2 * half));
      const std::string is_upper = fmt::format("({} & {}u) != 0u", lane, half);
      if (it.op == Op::warp_scan) {
        value = compute(Op::select, type, {is_upper, compute(combine, type, {other, value}), value});
      } else {
        // The same order in both halves, since it decides between two zeros.
        value = compute(
            combine, type,
            {compute(Op::select, type, {is_upper, other, value}), compute(Op::select, type, {is_upper, value, other})});
      }
    }
    return value;
  }

  const ir::Kernel& kernel_;
  ir::Regions regions_;
  Lockstep lockstep_;
  Dialect& dialect_;
  /// For each loop, what its `break`s park threads for.
  std::map<Id, Targets> left_by_break_;
  std::string text_;
  int depth_ = 1;
  int open_loops_ = 0;
  int temporaries_ = 0;
};

}  // namespace

std::uint32_t threads_to_launch(const ir::Kernel& kernel) {
  return (kernel.block_size() + ir::warp_size - 1) / ir::warp_size * ir::warp_size;
}

std::string name_of_value(ir::Id id) { return fmt::format("v{}", id); }

std::string print_body(const ir::Kernel& ssa, Dialect& dialect) { return Printer(ssa, dialect).run(); }

}  // namespace anydev::codegen::source
