#include "lang/math/expand.hpp"

#include "lang/tracer.hpp"

namespace anydev::lang::detail {

Handle expand_math(ir::MathFunction, Type, std::span<const Handle>) {
  Tracer::current().fail("maths functions run only on the interpreter so far", "");
}

}  // namespace anydev::lang::detail
