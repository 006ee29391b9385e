#include "runtime/check/interpreter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <deque>

#include "ir/evaluate.hpp"
#include "ir/group_product.hpp"
#include "ir/print.hpp"
#include "runtime/check/matrix_units.hpp"
#include "runtime/check/warp.hpp"
#include "runtime/check/watcher.hpp"
#include "runtime/fault.hpp"
#include "runtime/host_backend.hpp"

namespace anydev::runtime::check {
namespace {

using ir::Id;
using ir::Op;

/// What shared memory starts as: a NaN in every float type, so that relying on zeros shows.
constexpr std::byte unset{0xFF};

/// A copy that has been read, and is stored as late as it may be, so that a missing wait shows.
struct Copy {
  Id instruction;
  std::uint64_t index;
  std::array<std::uint64_t, ir::copy_bytes> elements;
};

struct Thread {
  std::uint32_t rank = 0;
  /// The instruction that it runs next or waits at; the kernel's size once it has exited.
  Id next = 0;
  /// By instruction. A loop's `end` holds the turns made.
  std::vector<std::uint64_t> values;
  std::vector<std::byte> locals;
  /// Oldest first. The last has not been ended.
  std::deque<std::vector<Copy>> batches = {};
};

class Interpreter {
 public:
  Interpreter(const ir::Kernel& kernel, const Dispatch& dispatch, Watcher* watcher)
      : kernel_(kernel), regions_(kernel), dispatch_(dispatch), watcher_(watcher), threads_(kernel.block_size()) {
    std::array<std::size_t, 3> used{};
    for (const ir::Memory& memory : kernel.memories) {
      std::size_t& total = used.at(static_cast<std::size_t>(memory.space));
      offsets_.push_back(total);
      total += std::size_t{memory.count} * memory.element_size;
    }
    shared_.resize(kernel.bytes_in(ir::Space::shared));
    for (std::uint32_t rank = 0; rank < threads_.size(); ++rank) {
      threads_[rank] = {rank, 0, std::vector<std::uint64_t>(kernel.size()),
                        std::vector<std::byte>(kernel.bytes_in(ir::Space::local))};
    }
  }

  std::optional<Error> run() {
    for (block_[2] = 0; block_[2] < dispatch_.blocks[2]; ++block_[2]) {
      for (block_[1] = 0; block_[1] < dispatch_.blocks[1]; ++block_[1]) {
        for (block_[0] = 0; block_[0] < dispatch_.blocks[0]; ++block_[0]) {
          if (!run_block()) return fault_;
        }
      }
    }
    return fault_;
  }

 private:
  bool exited(const Thread& thread) const { return thread.next == kernel_.size(); }

  /// False if its threads disagree about where to wait.
  bool run_block() {
    std::ranges::fill(shared_, unset);
    if (watcher_ != nullptr) watcher_->begin_block(block_);
    for (Thread& thread : threads_) {
      thread.next = 0;
      thread.batches.assign(1, {});
    }
    while (true) {
      for (std::size_t first = 0; first < threads_.size(); first += ir::warp_size) {
        if (!run_warp(
                std::span(threads_).subspan(first, std::min<std::size_t>(ir::warp_size, threads_.size() - first))))
          return false;
      }
      const std::optional<Id> barrier = meeting_point(threads_);
      if (!barrier || *barrier == kernel_.size()) return barrier.has_value();
      if (kernel_[*barrier].op == Op::group_product) {
        if (!run_on_matrix_units(*barrier, threads_)) return false;
        continue;
      }
      if (watcher_ != nullptr) watcher_->races.pass_barrier();
      for (Thread& thread : threads_) thread.next += exited(thread) ? 0 : 1;
    }
  }

  /// Runs a warp up to its end, or to where the whole block meets.
  bool run_warp(std::span<Thread> warp) {
    while (true) {
      for (Thread& thread : warp) run_alone(thread);
      const std::optional<Id> at = meeting_point(warp);
      if (!at || *at == kernel_.size() || kernel_[*at].op == Op::barrier || kernel_[*at].op == Op::group_product)
        return at.has_value();
      if (ir::is_matrix_operation(kernel_[*at].op)) {
        if (!run_on_matrix_units(*at, warp)) return false;
        continue;
      }
      PerLane<std::optional<ir::Bits>> operands;
      for (std::size_t lane = 0; lane < warp.size(); ++lane) {
        if (!exited(warp[lane])) operands.at(lane) = operands_of(kernel_[*at], warp[lane]);
      }
      const PerLane<std::uint64_t> results = evaluate_warp(kernel_[*at], operands);
      for (std::size_t lane = 0; lane < warp.size(); ++lane) {
        if (!exited(warp[lane])) warp[lane].values[warp[lane].next++] = results.at(lane);
      }
    }
  }

  /// For a warp, or with `group_product` for the block.
  bool run_on_matrix_units(Id id, std::span<Thread> threads) {
    const ir::Instruction& it = kernel_[id];
    const bool by_groups = it.op == Op::group_product;
    if (std::ranges::any_of(threads, [&](const Thread& thread) { return exited(thread); })) {
      fault_ = Error(Reason::kernel_fault,
                     fmt::format("kernel {:?}: part of a {} has exited before the product at {}", kernel_.name,
                                 by_groups ? "block" : "warp", ir::to_string(kernel_.sites[it.site].where)),
                     "all its threads must make each such call on a k::WarpMatrix");
      return false;
    }
    const ir::Instruction load{
        .op = Op::load, .type = ir::Type::u16, .operands = {it.operands[0]}, .memory = it.memory, .site = it.site};
    ir::Instruction load_right = load;
    if (by_groups) {
      load_right.memory = ir::GroupProduct::of(it).right;
      ++load_right.site;
    }
    for (Thread& thread : threads) {
      const auto operand = [&](std::size_t rank, std::size_t which) {
        return threads[rank].values[it.operands[which]];
      };
      const auto reader = [&](const ir::Instruction& from) {
        return [&](std::uint64_t index) { return access(from, 2, {index, 0, 0}, thread); };
      };
      thread.values[thread.next++] =
          by_groups ? evaluate_group_product(kernel_, it, thread.rank, operand, reader(load), reader(load_right))
                    : evaluate_matrix(it, thread.rank % ir::warp_size, operand, reader(load));
    }
    return true;
  }

  /// Where all the threads that have not exited wait. Empty, with a fault, if that is not one place.
  std::optional<Id> meeting_point(std::span<const Thread> threads) {
    const Thread* leader = nullptr;
    for (const Thread& thread : threads) {
      if (exited(thread)) continue;
      if (leader == nullptr) leader = &thread;
      if (wait_together(*leader, thread)) continue;
      const auto place = [&](const Thread& one) {
        const ir::Site& site = kernel_.sites[kernel_[one.next].site];
        return fmt::format("thread {} waits at {} {}", one.rank,
                           site.op == Op::barrier ? "the barrier at" : "a warp operation near",
                           ir::to_string(site.where));
      };
      fault_ = Error(
          Reason::kernel_fault,
          fmt::format("kernel {:?}, block ({}): {}, but {}{}", kernel_.name, fmt::join(block_, ", "), place(*leader),
                      place(thread), leader->next == thread.next ? " in another turn of a loop" : ""),
          "every thread that has not exited must reach the same one");
      return std::nullopt;
    }
    return leader != nullptr ? leader->next : kernel_.size();
  }

  bool wait_together(const Thread& a, const Thread& b) const {
    if (a.next != b.next) return false;
    for (Id region = regions_.parent(a.next); region != ir::no_id; region = regions_.parent(region)) {
      if (a.values[regions_.end(region)] != b.values[regions_.end(region)]) return false;
    }
    return true;
  }

  static ir::Bits operands_of(const ir::Instruction& instruction, const Thread& thread) {
    ir::Bits bits{};
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) bits[i] = thread.values[instruction.operands[i]];
    return bits;
  }

  void run_alone(Thread& thread) {
    while (!exited(thread) && kernel_[thread.next].op != Op::barrier &&
           !ir::is_warp_operation(kernel_[thread.next].op)) {
      thread.next = step(thread, thread.next);
    }
  }

  /// Runs one instruction, and gives the next.
  Id step(Thread& thread, Id id) {
    const ir::Instruction& it = kernel_[id];
    if (it.op == Op::print) {
      std::vector<std::uint64_t> values(it.operands.size());
      std::ranges::transform(it.operands, values.begin(), [&](Id operand) { return thread.values[operand]; });
      print_line(kernel_.messages[it.immediate], values);
      return id + 1;
    }
    if (it.op == Op::fence && watcher_ != nullptr) watcher_->races.pass_fence(it.immediate != 0);
    const ir::Bits in = operands_of(it, thread);
    std::uint64_t& result = thread.values[id];
    if (ir::is_arithmetic(it.op)) result = ir::evaluate(it.op, it.type, kernel_[it.operands[0]].type, in, it.immediate);
    if (ir::is_access(it.op))
      result = access(it, ir::byte_size(it.op == Op::store ? kernel_[it.operands[1]].type : it.type), in, thread);
    switch (it.op) {
      case Op::constant: result = it.immediate; break;
      case Op::argument: std::memcpy(&result, dispatch_.scalars.data() + it.immediate, ir::byte_size(it.type)); break;
      case Op::thread_rank: result = thread.rank; break;
      case Op::block_index: result = block_.at(it.immediate); break;
      case Op::block_count: result = dispatch_.blocks.at(it.immediate); break;
      case Op::length: result = dispatch_.buffers[it.memory].count; break;
      case Op::start_copy: start_copy(id, in, thread); break;
      case Op::end_batch: thread.batches.emplace_back(); break;
      case Op::await_copies: await_copies(it.immediate, thread); break;
      case Op::variable:
      case Op::get: result = in[0]; break;
      case Op::set: thread.values[it.operands[0]] = in[1]; break;
      case Op::if_: return (in[0] != 0 ? id : regions_.then_end(id)) + 1;
      case Op::else_: return regions_.end(id) + 1;
      case Op::loop:
      case Op::for_range: thread.values[regions_.end(id)] = 0; return begin_turn(thread, id);
      case Op::break_if: return (in[0] != 0 ? regions_.end(it.link) : id) + 1;
      case Op::continue_if: return in[0] != 0 ? regions_.end(it.link) : id + 1;
      case Op::exit_if: return in[0] != 0 ? kernel_.size() : id + 1;
      case Op::end:
        if (kernel_[it.link].op == Op::if_) break;
        ++result;
        return begin_turn(thread, it.link);
      default: break;
    }
    return id + 1;
  }

  void start_copy(Id id, const ir::Bits& in, Thread& thread) {
    const ir::Instruction& it = kernel_[id];
    const std::size_t size = kernel_.memories[it.immediate].element_size;
    Copy& copy = thread.batches.back().emplace_back(Copy{id, in[1], {}});
    ir::Instruction load{.op = Op::load, .operands = {it.operands[0]}, .memory = it.memory, .site = it.site};
    for (; in[2] != 0 && load.immediate < ir::copy_bytes; load.immediate += size)
      copy.elements.at(load.immediate / size) = access(load, size, in, thread);
  }

  void await_copies(std::uint64_t going_on, Thread& thread) {
    for (; thread.batches.size() > going_on + 1; thread.batches.pop_front()) {
      for (const Copy& copy : thread.batches.front()) {
        const ir::Instruction& it = kernel_[copy.instruction];
        const ir::Instruction store{.op = Op::store,
                                    .operands = {it.operands[1]},
                                    .memory = static_cast<std::uint32_t>(it.immediate),
                                    .site = it.site + 1};
        const std::size_t size = kernel_.memories[store.memory].element_size;
        for (std::size_t n = 0; n < ir::copy_bytes / size; ++n)
          access(store, size, {copy.index + n, copy.elements.at(n), 0}, thread);
      }
    }
  }

  /// The first instruction of a loop's next turn, or the one after the loop.
  Id begin_turn(Thread& thread, Id loop) const {
    const ir::Instruction& it = kernel_[loop];
    if (it.op == Op::loop) return loop + 1;
    __extension__ using Exact = __int128;
    const auto exact = [&](std::uint64_t bits) {
      return ir::is_signed(it.type) ? Exact{ir::as_signed(it.type, bits)} : Exact{bits};
    };
    const auto [first, end, step] = operands_of(it, thread);
    const Exact counter = exact(first) + exact(step) * thread.values[regions_.end(loop)];
    thread.values[loop] = static_cast<std::uint64_t>(counter) & ir::all_ones(it.type);
    const bool runs = exact(step) > 0 ? counter < exact(end) : exact(step) < 0 && counter > exact(end);
    return (runs ? loop : regions_.end(loop)) + 1;
  }

  /// `size` is the bytes that it moves.
  std::uint64_t access(const ir::Instruction& it, std::size_t size, const ir::Bits& in, Thread& thread) {
    const ir::Memory& memory = kernel_.memories[it.memory];
    const std::uint64_t index = ir::widen(kernel_[it.operands[0]].type, in[0]);
    if (const std::uint64_t length = length_of(kernel_, it.memory, dispatch_); index >= length) {
      if (!fault_)
        fault_ =
            out_of_range(kernel_, it.site, index, length, watcher_ != nullptr ? watcher_->name_of(thread.rank) : "");
      return 0;
    }
    std::byte* base = memory.space == ir::Space::buffer
                          ? host_pointer(dispatch_.buffers[it.memory].start)
                          : (memory.space == ir::Space::shared ? shared_ : thread.locals).data() + offsets_[it.memory];
    std::byte* element = base + index * memory.element_size + it.immediate;
    std::uint64_t old = 0;
    std::memcpy(&old, element, size);
    if (watcher_ != nullptr && !fault_) fault_ = watcher_->note(it, thread.rank, index, {element, size}, old != in[1]);
    if (it.op == Op::load || (it.op == Op::compare_exchange && old != in[2])) return old;
    const std::uint64_t updated =
        it.op == Op::atomic ? ir::evaluate(it.combine, it.type, it.type, {old, in[1], 0}) : in[1];
    std::memcpy(element, &updated, size);
    return old;
  }

  const ir::Kernel& kernel_;
  ir::Regions regions_;
  const Dispatch& dispatch_;
  Watcher* watcher_;
  std::vector<Thread> threads_;
  /// Of each array, in `shared_` or in a thread's `locals`.
  std::vector<std::size_t> offsets_;
  std::vector<std::byte> shared_;
  std::array<std::uint32_t, 3> block_{};
  std::optional<Error> fault_;
};

}  // namespace

Outcome interpret(const ir::Kernel& kernel, const Dispatch& dispatch, bool find_races) {
  if (!find_races) return {Interpreter(kernel, dispatch, nullptr).run(), {}};
  Watcher watcher(kernel, dispatch);
  return {Interpreter(kernel, dispatch, &watcher).run(), watcher.footprints()};
}

}  // namespace anydev::runtime::check
