#include "conformance/ptxas.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/process.hpp"
#include "codegen/compiler.hpp"

namespace anydev::testing {

void expect_to_assemble(const std::string& ptxas, const ir::Kernel& kernel) {
  const auto write_ptx = [&](std::uint32_t capability) {
    std::string path = fmt::format("{}anydev-{}-sm_{}.ptx", ::testing::TempDir(), base::process_id(), capability);
    std::ofstream(path)
        << codegen::compile(kernel, {codegen::Machine::ptx, capability}, codegen::Output::assembly).bytes;
    return path;
  };
  const bool needs_sm_80 = std::ranges::any_of(kernel.code, [](const ir::Instruction& it) {
    return it.op == ir::Op::matrix_product ? it.immediate >= ir::matrix_variant
                                           : it.op >= ir::Op::start_copy && it.op <= ir::Op::await_copies;
  });
  const bool needs_sm_90a = kernel.has(ir::Op::group_product);
  const std::string older = write_ptx(needs_sm_90a ? 90 : needs_sm_80 ? 80 : 75);
  const std::string newer = needs_sm_90a ? older : write_ptx(90);
  // Unoptimised, it checks as much in a fraction of the time.
  const auto assemble = [&](const std::string& path, const char* card) {
    return base::Command{{ptxas, "-O0", "-arch", card, "-o", "/dev/null", path}, 2};
  };
  const auto commands = needs_sm_90a ? std::vector{assemble(newer, "sm_90a")}
                                     : std::vector{assemble(older, needs_sm_80 ? "sm_80" : "sm_75"),
                                                   assemble(newer, "sm_90"), assemble(newer, "sm_120")};
  for (const base::Outcome& outcome : base::run_all(commands, std::chrono::minutes(2))) {
    EXPECT_EQ(outcome.exit_status, 0) << kernel.name << ": " << outcome.start_error << outcome.reply.value_or("");
  }
  std::filesystem::remove(older);
  std::filesystem::remove(newer);
}

}  // namespace anydev::testing
