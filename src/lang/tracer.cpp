#include "lang/tracer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/stack.hpp"
#include "base/text.hpp"
#include "ir/limits.hpp"
#include "ir/passes.hpp"
#include "ir/print.hpp"

namespace anydev::lang {
namespace {

using ir::Op;

/// A body that has used this much stack is stopped while that much more is left.
constexpr std::size_t stack_margin = 64 << 10;

thread_local Tracer* active_tracer = nullptr;
std::atomic<std::uint64_t> traces_begun{0};

std::uintptr_t stack_position() { return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)); }

}  // namespace

ir::Kernel trace(const anydev::detail::KernelDefinition& kernel, const std::byte* config, const TraceOptions& options) {
  if (kernel.name.size() > ir::longest_name) {
    throw Error(Reason::invalid_kernel,
                fmt::format("the name of kernel {}, at {}, has more than {} bytes", base::quote(kernel.name),
                            ir::to_string(kernel.where), ir::longest_name),
                "give it a shorter one");
  }
  Tracer tracer(kernel, options);
  kernel.trace(kernel.body, config);
  return tracer.finish();
}

Tracer::Tracer(const anydev::detail::KernelDefinition& kernel, const TraceOptions& options)
    : options_(options),
      kernel_{{.name = kernel.name, .options = kernel.options, .block = options.block}},
      serial_(++traces_begun),
      outer_(std::exchange(active_tracer, this)),
      scopes_{{ir::no_id, kernel.where}},
      open_{0},
      reached_(kernel.where),
      stack_start_(stack_position()) {}

Tracer::~Tracer() { active_tracer = outer_; }

Tracer* Tracer::active() noexcept { return active_tracer; }

Tracer& Tracer::current(ir::Location where) {
  if (active_tracer != nullptr) return *active_tracer;
  throw Error(Reason::invalid_kernel,
              where.file != nullptr ? fmt::format("the value from {} is used outside any kernel", ir::to_string(where))
                                    : "the kernel language is used outside any kernel",
              "its values exist only in a kernel's body; return results through a buffer");
}

Tracer::Handle Tracer::handle_for(std::uint32_t id) const { return {id, open_.back(), serial_, reached_}; }

Tracer::Handle Tracer::append(ir::Instruction instruction) {
  check_not_abandoned();
  check_stack();
  if (kernel_.size() >= ir::most_instructions) {
    fail(fmt::format("it has more than {} instructions", ir::most_instructions),
         "a native loop is unrolled; write for (auto i : k::range(n)) for one that runs on the device");
  }
  kernel_.code.push_back(std::move(instruction));
  return handle_for(kernel_.size() - 1);
}

Tracer::Handle Tracer::append(const ir::Memory& memory) {
  if (memory.space != ir::Space::buffer && ++arrays_ > ir::most_arrays) {
    fail(fmt::format("it declares more than {} arrays", ir::most_arrays),
         "each one in a native loop or a helper counts; declare it once, outside");
  }
  kernel_.memories.push_back(memory);
  return handle_for(static_cast<std::uint32_t>(kernel_.memories.size() - 1));
}

void Tracer::count_print() {
  if (++prints_ > ir::most_steps)
    fail(fmt::format("it has more than {} prints", ir::most_steps), "a native loop is unrolled; print in a k::range");
}

std::uint32_t Tracer::add_site(const ir::Site& site) {
  reach(site.where);
  kernel_.sites.push_back(site);
  return static_cast<std::uint32_t>(kernel_.sites.size() - 1);
}

ir::Id Tracer::resolve(const Handle& handle) const {
  check_not_abandoned();
  check_stack();
  if (handle.trace != serial_) {
    fail(fmt::format("it uses a value from another kernel, or another tracing of this one, made near {}",
                     ir::to_string(handle.made_at)),
         "do not keep traced values in static or global variables");
  }
  if (const Scope& scope = scopes_[handle.scope]; !scope.open) {
    fail(fmt::format("it uses a value outside the branch or loop that made it, at {}", ir::to_string(scope.where)),
         "declare a k::Var before that statement and assign to it");
  }
  return handle.id;
}

Tracer::Handle Tracer::open_region(ir::Instruction opener, ir::Location where) {
  reach(where);
  if (open_.size() > ir::deepest_nesting) {
    fail(fmt::format("branches and loops nest more than {} deep", ir::deepest_nesting),
         "a kernel cannot recurse on traced values");
  }
  if (opener.op == Op::else_) {
    // The branch was closed when its first side ended; take that back.
    const ir::Id branch =
        kernel_.code.empty() || kernel_.code.back().op != Op::end ? ir::no_id : kernel_.code.back().link;
    const auto is_its_else = [&](const ir::Instruction& it) { return it.op == Op::else_ && it.link == branch; };
    if (branch == ir::no_id || kernel_[branch].op != Op::if_ ||
        std::any_of(kernel_.code.begin() + branch, kernel_.code.end(), is_its_else)) {
      fail("k::otherwise does not follow a k::when", "put it straight after the body of its k::when");
    }
    kernel_.code.pop_back();
    opener.link = branch;
  }
  const ir::Id branch = opener.link;
  const ir::Id id = append(std::move(opener)).id;
  open_.push_back(static_cast<std::uint32_t>(scopes_.size()));
  scopes_.push_back({branch != ir::no_id ? branch : id, where});
  return handle_for(id);
}

void Tracer::close_region() {
  check_not_abandoned();
  Scope& scope = scopes_[open_.back()];
  if (const Op last = kernel_.code.back().op; last == Op::if_ || last == Op::else_) {
    reach(scope.where);
    fail("this branch does nothing", "a native continue leaves only the branch; write k::continue_if(condition)");
  }
  append({.op = Op::end, .link = scope.opener});
  scope.open = false;
  open_.pop_back();
}

void Tracer::abandon_region(ir::Location where) noexcept {
  if (!abandoned_) abandoned_ = where;
}

void Tracer::check_not_abandoned() const {
  if (!abandoned_) return;
  throw Error(Reason::invalid_kernel,
              fmt::format("kernel {:?}: a native break or return leaves the branch or loop at {}", kernel_.name,
                          ir::to_string(*abandoned_)),
              "write k::break_if(condition) or k::exit_if(condition); in a helper, assign the result to a k::Var");
}

void Tracer::check_stack() const {
  if (stack_start_ - stack_position() < stack_margin || base::stack_left().value_or(stack_margin) >= stack_margin)
    return;
  fail("its body has used up the thread's stack", "a helper may recurse only as far as host values say");
}

ir::Id Tracer::innermost_loop() const {
  for (std::size_t depth = open_.size() - 1; depth > 0; --depth) {
    const ir::Id opener = scopes_[open_[depth]].opener;
    if (ir::is_traced_loop(kernel_[opener].op)) return opener;
  }
  return ir::no_id;
}

void Tracer::reach(ir::Location where) {
  if (where.file != nullptr) reached_ = where;
}

void Tracer::fail(const std::string& problem, const std::string& remedy) const {
  throw Error(Reason::invalid_kernel,
              fmt::format("kernel {:?}, near {}: {}", kernel_.name, ir::to_string(reached_), problem), remedy);
}

ir::Kernel Tracer::finish() {
  check_not_abandoned();
  ir::verify(kernel_);
  ir::remove_dead_code(kernel_, false);
  for (const ir::Instruction& it : kernel_.code) {
    if (it.op == Op::length && it.type == ir::Type::u32) kernel_.memories[it.memory].short_length = true;
  }
  return std::move(kernel_);
}

}  // namespace anydev::lang
