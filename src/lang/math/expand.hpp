#pragma once

#include <span>

#include <anydev/detail/trace.hpp>

namespace anydev::lang::detail {

/// Traces anydev's own code for a maths function of f32 or f64 operands.
Handle expand_math(ir::MathFunction function, Type type, std::span<const Handle> operands);

}  // namespace anydev::lang::detail
