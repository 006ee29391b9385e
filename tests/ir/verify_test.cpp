#include "errors.hpp"
#include "ir/passes.hpp"

namespace anydev::ir {
namespace {

using enum Type;

const Instruction one{.op = Op::constant, .type = u32, .immediate = 1};
const Instruction yes{.op = Op::constant, .type = boolean, .immediate = 1};

/// Memory 0 is a buffer of words, and memory 1 is one that is read only.
Kernel kernel_of(std::vector<Instruction> code) {
  return {{.name = "sample",
           .options = {},
           .memories = {{.space = Space::buffer, .element_size = 4},
                        {.space = Space::buffer, .element_size = 4, .writable = false}},
           .sites = {{}}},
          std::move(code)};
}

testing::AssertionResult refused(std::vector<Instruction> code, const char* words) {
  return says(error_of([&] { verify(kernel_of(std::move(code))); }), Reason::invalid_kernel, "\"sample\"", words);
}

Instruction end_of(Id opener) { return {.op = Op::end, .link = opener}; }
Instruction leave(Id scope, Id condition) { return {.op = Op::leave, .operands = {condition}, .link = scope}; }
Instruction phi(Id owner, std::vector<Id> operands) {
  return {.op = Op::phi, .type = u32, .operands = std::move(operands), .link = owner};
}

TEST(Verify, AcceptsBothForms) {
  EXPECT_NO_THROW(verify(kernel_of({one, yes, {Op::if_, none, {1}}, {Op::store, none, {0, 0}}, end_of(2)})));
  EXPECT_NO_THROW(verify(kernel_of({one, yes, {Op::scope}, leave(2, 1), end_of(2), phi(2, {0})})));
}

TEST(Verify, RefusesAnOperandThatIsNotInScope) {
  EXPECT_TRUE(refused({{Op::neg, u32, {1}}, one}, "instruction 0: an operand is out of scope"));
  EXPECT_TRUE(refused({{Op::neg, u32, {99}}}, "out of scope"));
  EXPECT_TRUE(refused({yes, {Op::if_, none, {0}}, one, end_of(1), {Op::neg, u32, {2}}}, "out of scope"));
  EXPECT_TRUE(refused({yes, {Op::if_, none, {0}}, one, {.op = Op::else_, .link = 1}, {Op::neg, u32, {2}}, end_of(1)},
                      "out of scope"));
}

TEST(Verify, RefusesTypesThatDoNotFit) {
  EXPECT_TRUE(refused({one, yes, {Op::add, u32, {0, 1}}}, "types"));
  EXPECT_TRUE(refused({one, {Op::add, u32, {0}}}, "types"));
  EXPECT_TRUE(refused({one, {Op::sqrt, u32, {0}}}, "types"));
  EXPECT_TRUE(refused({one, {Op::cast, f16, {0}}}, "types"));
  EXPECT_TRUE(refused({{Op::constant, u8}, {Op::add, u8, {0, 0}}}, "types"));
  EXPECT_TRUE(refused({{.op = Op::constant, .type = u8, .immediate = 256}}, "types"));
  EXPECT_TRUE(refused({one, {Op::exit_if, none, {0}}}, "types"));
  EXPECT_TRUE(refused({one, {Op::set, none, {0, 0}}}, "types"));
}

TEST(Verify, RefusesAnAccessThatDoesNotFitItsMemory) {
  EXPECT_TRUE(refused({one, {Op::load, u64, {0}}}, "types"));
  EXPECT_TRUE(refused({one, {.op = Op::load, .type = u32, .operands = {0}, .immediate = 2}}, "types"));
  EXPECT_TRUE(refused({one, {.op = Op::load, .type = u32, .operands = {0}, .memory = 2}}, "types"));
  EXPECT_TRUE(refused({one, {.op = Op::store, .operands = {0, 0}, .memory = 1}}, "types"));
}

TEST(Verify, RefusesRegionsThatDoNotNest) {
  EXPECT_TRUE(refused({{Op::loop}}, "not closed"));
  EXPECT_TRUE(refused({one, end_of(0)}, "closes nothing"));
  EXPECT_TRUE(refused({{Op::loop}, {Op::loop}, end_of(0), end_of(1)}, "closes nothing"));
  EXPECT_TRUE(
      refused({yes, {Op::loop}, end_of(1), {.op = Op::break_if, .operands = {0}, .link = 1}}, "outside its loop"));
  EXPECT_TRUE(refused({yes, {Op::scope}, end_of(1), leave(1, 0)}, "outside its scope"));
  EXPECT_TRUE(refused({one, yes, {Op::scope}, leave(2, 1), end_of(2), phi(2, {0, 0})}, "way in"));
}

}  // namespace
}  // namespace anydev::ir
