#pragma once

#include <string_view>

#include <anydev/lang/value.hpp>

namespace anydev::lang {

/// The text of a `print`, with the place of the call.
struct Format {
  Format(const char* pattern, ir::Location at = ir::Location::here()) : text(pattern), where(at) {}

  std::string_view text;
  ir::Location where;
};

/// For debugging: each thread that gets here writes a line to standard output, as in `k::print("x[{}] = {:.2f}", i,
/// x[i])`. The format is `std::format`'s, and the values are traced scalars. Only the CPU and the checker print; a GPU
/// skips it.
template <detail::TracedScalar... A>
void print(const Format& format, const A&... values) {
  detail::print(format.text, {values.handle()...}, format.where);
}

}  // namespace anydev::lang
