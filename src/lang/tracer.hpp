#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <anydev/detail/trace.hpp>
#include <anydev/error.hpp>
#include <anydev/kernel.hpp>

#include "ir/kernel.hpp"

namespace anydev::lang {

struct TraceOptions {
  std::array<std::uint32_t, 3> block{1, 1, 1};
  /// Leave maths functions as `math` instructions, in place of anydev's own code for them.
  bool library_math = false;
  /// Whether the device fuses `fma`. Maths functions may take a shorter way where it does.
  bool fused_multiply_add = true;
  /// Whether to record `print`.
  bool prints = false;
  /// The types that are multiplied by `matrix_product` instructions, in place of plain code.
  bool matrix_f16 = false;
  bool matrix_bf16 = false;
  /// Whether there is `group_product`, and tiles are laid out for it.
  bool matrix_groups = false;
  /// Whether to record `start_copy`, in place of loads and stores.
  bool background_copies = false;
  /// Whether maths functions may use `scale`.
  bool scales_floats = false;
};

/// Runs the kernel's body and gives what it recorded, verified and without dead code. Throws `invalid_kernel`.
ir::Kernel trace(const anydev::detail::KernelDefinition& kernel, const std::byte* config, const TraceOptions& options);

/// The state of one trace. It owns the rule that a value is used only inside the region and the kernel that made it.
class Tracer {
 public:
  using Handle = detail::Handle;

  Tracer(const anydev::detail::KernelDefinition& kernel, const TraceOptions& options);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer();

  /// This thread's tracer, if it is tracing.
  static Tracer* active() noexcept;
  /// The same, or an error that names `where`.
  static Tracer& current(ir::Location where = {});

  const TraceOptions& options() const { return options_; }
  ir::Kernel& kernel() { return kernel_; }

  Handle append(ir::Instruction instruction);
  /// Names a memory for the rest of the open region.
  Handle append(const ir::Memory& memory);
  std::uint32_t add_site(const ir::Site& site);
  /// Also for one that the device skips, so that a kernel is refused on all alike.
  void count_print();

  /// The handle's id, once it is known to be in scope.
  ir::Id resolve(const Handle& handle) const;

  Handle open_region(ir::Instruction opener, ir::Location where);
  void close_region();
  void abandon_region(ir::Location where) noexcept;
  /// `no_id` outside all loops.
  ir::Id innermost_loop() const;

  /// The latest line that the kernel is known to have reached, for errors that have none of their own.
  ir::Location reached() const { return reached_; }
  void reach(ir::Location where);
  [[noreturn]] void fail(const std::string& problem, const std::string& remedy) const;
  ir::Kernel finish();

  /// A maths function is being traced. Its error bound counts on each rounding, so its arithmetic is strict.
  bool inside_math = false;

 private:
  struct Scope {
    ir::Id opener;
    ir::Location where;
    bool open = true;
  };

  Handle handle_for(std::uint32_t id) const;
  void check_not_abandoned() const;
  void check_stack() const;

  TraceOptions options_;
  ir::Kernel kernel_;
  std::uint64_t serial_;
  Tracer* outer_;
  std::vector<Scope> scopes_;
  /// Indices into `scopes_`, outermost first.
  std::vector<std::uint32_t> open_;
  ir::Location reached_;
  std::optional<ir::Location> abandoned_;
  std::uintptr_t stack_start_;
  std::uint32_t arrays_ = 0;
  std::uint32_t prints_ = 0;
};

}  // namespace anydev::lang
