#include "runtime/cuda_like/context.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/fork.hpp"
#include "base/text.hpp"

namespace anydev::runtime::cuda_like {
namespace {

/// After these, the context can do nothing more: a failed memory check, a bad address or instruction, a watchdog, an
/// assertion, and the like. Those that HIP has, it numbers as CUDA does.
constexpr auto sticky_errors =
    std::to_array<driver::Result>({214, 226, 700, 702, 709, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911});

}  // namespace

Context::Context(Device device, const driver::Api& calls)
    : api(calls), device_(device), fork_generation_(base::fork_generation()) {}

bool Context::is_inherited() const noexcept { return fork_generation_ != base::fork_generation(); }

void Context::check(driver::Result result, const char* doing) const {
  if (result == driver::success) return;
  const std::string detail = fmt::format("{} gave {} while {}", device_.to_string(), describe(result), doing);
  if (std::ranges::contains(sticky_errors, result)) {
    lost_by_ = result;
    throw Error(
        Reason::device_lost, detail,
        fmt::format("{} needs a new process after this; if a kernel opts out of checks, suspect it first", name()));
  }
  throw_if_own(result, detail);
  switch (result) {
    case driver::error_out_of_memory: throw Error(Reason::out_of_memory, detail, "free memory on the card");
    case driver::error_not_initialized:
      throw Error(Reason::forked_after_init, detail,
                  fmt::format("fork before anything starts {}, or start the child with exec", name()));
    default: throw Error(Reason::driver_error, detail, "look in the kernel's log (dmesg)");
  }
}

void Context::require_identity(bool matches, const std::string& found, const std::string& chosen) const {
  if (matches) return;
  throw Error(Reason::no_such_device,
              fmt::format("{} is {} in this process, and {} was chosen", device_.to_string(), found, chosen),
              fmt::format("set {0}_VISIBLE_DEVICES before anything starts {0}", name()));
}

driver::Result Context::launch(Launch work) const noexcept {
  const auto [x, y, z] = work.blocks;
  return attempt(api.launch, work.function, x, y, z, work.threads, 1U, 1U, work.shared_bytes, work.stream,
                 &work.parameter, nullptr);
}

}  // namespace anydev::runtime::cuda_like
