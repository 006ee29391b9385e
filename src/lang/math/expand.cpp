#include "lang/math/expand.hpp"

#include <stdexcept>

#include "lang/math/exponential.hpp"
#include "lang/math/logarithm.hpp"
#include "lang/math/trigonometry.hpp"

namespace anydev::lang::detail {
namespace {

template <class T>
Value<T> expand(ir::MathFunction function, std::span<const Handle> operands) {
  using enum ir::MathFunction;
  const Value<T> x(operands[0]);
  switch (function) {
    case exp: return maths::exp(x);
    case exp2: return maths::exp2(x);
    case expm1: return maths::expm1(x);
    case log: return maths::log(x);
    case log2: return maths::log2(x);
    case log10: return maths::log10(x);
    case log1p: return maths::log1p(x);
    case pow: return maths::pow(x, Value<T>(operands[1]));
    case rsqrt: return 1 / sqrt(x);
    case sin: return maths::sin(x);
    case cos: return maths::cos(x);
    case tan: return maths::tan(x);
    case asin: return maths::asin(x);
    case acos: return maths::acos(x);
    case atan: return maths::atan(x);
    case atan2: return maths::atan2(x, Value<T>(operands[1]));
    case sinh: return maths::sinh(x);
    case cosh: return maths::cosh(x);
    case tanh: return maths::tanh(x);
    case erf: return maths::erf(x);
    case erfc: return maths::erfc(x);
  }
  throw std::logic_error("a maths function has no code");
}

}  // namespace

Handle expand_math(ir::MathFunction function, Type type, std::span<const Handle> operands) {
  return type == Type::f32 ? expand<float>(function, operands).handle() : expand<double>(function, operands).handle();
}

}  // namespace anydev::lang::detail
