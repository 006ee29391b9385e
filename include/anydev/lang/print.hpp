#pragma once

#include <string_view>

#include <anydev/detail/operands.hpp>

namespace anydev::lang {

/// The text of a `print`, with the place of the call.
struct Format {
  Format(const char* pattern, ir::Location at = ir::Location::here()) : text(pattern), where(at) {}

  std::string_view text;
  ir::Location where;
};

/// For debugging: each thread that gets here writes a line to standard output, as in `k::print("x[{}] = {:.2f}", i,
/// x[i])`. The format is `std::format`'s, with any width or precision written out, and the values are scalars, traced
/// or not. Only the CPU and the checker print; a GPU skips it.
template <class... A>
void print(const Format& format, const A&... values) {
  constexpr bool are_scalars = (detail::Scalar<detail::HostType<A>> && ...);
  static_assert(are_scalars, "k::print takes scalars: give it each field, and put text in the format");
  if constexpr (are_scalars)
    detail::print(format.text, {detail::operand<detail::HostType<A>>(values)...}, format.where);
}

}  // namespace anydev::lang
