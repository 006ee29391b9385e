// A kernel's name, its file's name and its formats stay text: none enters generated code, and listings quote them.

#include "base/text.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "codegen/compiler.hpp"
#include "codegen/source/hip.hpp"
#include "codegen/source/msl.hpp"
#include "codegen/source/wgsl.hpp"
#include "errors.hpp"
#include "ir/passes.hpp"
#include "ir/print.hpp"
#include "runtime/cpu/backend.hpp"
#include "traced.hpp"

namespace anydev::codegen {
namespace {

using namespace std::string_view_literals;

constexpr std::array texts{""sv,        R"("; })"sv,  "a\nb\r"sv,   R"(*/ // \)"sv,   "%s %n"sv,  "{} {0"sv, "a\0b"sv,
                           "\x1b[2J"sv, "größe 核"sv, "\xff\xc3"sv, "\u009b\u2028"sv, "kernel"sv, "main"sv};

/// What the next trace puts in its format and its locations.
std::string text;

void body(k::InOut<int> x) {
  std::string format;
  for (const char letter : text) format.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  const ir::Location where{text.c_str(), 7};
  k::print({format.c_str(), where});
  k::barrier(where);
  x[{k::thread_rank(), where}] = 1;
}

ir::Kernel trace_with(std::string_view users_text, bool prints) {
  text = users_text;
  return lang::trace(Kernel<void(k::InOut<int>)>(text, body, {}, {text.c_str(), 7}).definition(), nullptr,
                     {.prints = prints});
}

std::vector<std::string> every_code(std::string_view users_text) {
  const ir::Kernel on_gpu = trace_with(users_text, false);
  const ir::Kernel ssa = ir::optimize(on_gpu);
  const std::array<std::uint32_t, 1> slots{};
  return {compile(trace_with(users_text, true), runtime::cpu::default_target(), Output::assembly).bytes,
          compile(on_gpu, {Machine::ptx, 90}, Output::assembly).bytes, source::print_wgsl(ssa, {}, slots).text,
          source::print_msl(ssa, slots), source::print_hip(ssa)};
}

TEST(UsersText, NeverEntersGeneratedCode) {
  const std::vector<std::string> plain = every_code("plain");
  for (const std::string_view odd : texts) EXPECT_EQ(every_code(odd), plain) << base::printable(odd);
}

TEST(UsersText, StaysOnItsLineInAListing) {
  const auto lines = std::ranges::count(ir::to_string(trace_with("plain", true)), '\n');
  for (const std::string_view odd : texts) {
    const std::string listing = ir::to_string(trace_with(odd, true));
    EXPECT_EQ(std::ranges::count(listing, '\n'), lines) << base::printable(odd);
    for (const std::string_view line : base::split(listing, '\n')) EXPECT_EQ(base::printable(line), line);
  }
}

TEST(UsersText, CannotSteerATerminalFromAnError) {
  for (const std::string_view odd : texts) {
    text = odd;
    const Kernel kernel(text, [] { const k::Shared<int> none(0, {text.c_str(), 7}); });
    const Error error = error_of([&] { lang::trace(kernel.definition(), nullptr, {}); });
    EXPECT_EQ(base::printable(error.detail()), error.detail());
    EXPECT_THAT(error.what(), testing::HasSubstr(":7: an array has 0 elements"));
  }
}

}  // namespace
}  // namespace anydev::codegen
