#include "client/features.hpp"

#include <fmt/format.h>

#include <anydev/error.hpp>

namespace anydev::detail {
namespace {

bool computes_with_floats(const ir::Kernel& kernel, const ir::Instruction& it) {
  using enum ir::Op;
  const bool computes = ir::is_arithmetic(it.op) ? it.op != select && it.op != bit_cast
                                                 : it.op == atomic || it.op == warp_reduce || it.op == warp_scan;
  return computes && (ir::is_float(it.type) || ir::is_float(kernel[it.operands[0]].type));
}

}  // namespace

void require_features(const ir::Kernel& kernel, const Properties& device) {
  if (const std::uint64_t bytes = kernel.bytes_in(ir::Space::shared); bytes > device.max_shared_bytes) {
    throw Error(Reason::missing_feature,
                fmt::format("kernel {:?} needs {} bytes of shared memory, and the device has {}", kernel.name, bytes,
                            device.max_shared_bytes),
                "use smaller shared arrays; each one that is declared counts, also inside a native loop or a helper");
  }

  const auto refuse = [&](const char* need, const char* property, const char* instead) {
    throw Error(
        Reason::missing_feature,
        fmt::format("kernel {:?} needs {}, and {} has Properties::{} false", kernel.name, need, device.name, property),
        fmt::format("{}, or run it on the CPU or on the GPU's own runtime", instead));
  };
  for (const ir::Instruction& it : kernel.code) {
    if (!device.f64 && it.type == ir::Type::f64) refuse("f64", "f64", "use f32");
    if (!device.atomics64 && ir::is_access(it.op) && it.op >= ir::Op::atomic && ir::bit_width(it.type) == 64)
      refuse("64-bit atomics", "atomics64", "use 32-bit ones");
    if (!device.fences && it.op == ir::Op::fence) refuse("a fence", "fences", "use a barrier or a second launch");
    if (!device.ieee_floats && kernel.options.floats == FloatMode::strict && computes_with_floats(kernel, it))
      refuse("strict floating point", "ieee_floats", "use FloatMode::standard");
  }
}

}  // namespace anydev::detail
