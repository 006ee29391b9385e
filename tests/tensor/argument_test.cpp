// Tensors as the arguments of users' kernels.

#include "marked_line.hpp"
#include "tensor/fixture.hpp"

namespace anydev::testing {
namespace {

const Kernel differences{"differences", [](k::TensorIn<float, 2> x, k::TensorOut<Half, 2> y) {
                           const auto [column, row, _] = k::global_id();
                           k::exit_if((row >= y.size(0)) | (column >= y.size(1)));
                           y[row, column] = k::cast<Half>(x[row, column + 1] - x[row, column]);
                         }};

TEST_P(Tensors, AKernelTakesAnyStrides) {
  for_each_seed([&](Sampler& sampler) {
    const Shape shape = sampler.shape(2, 2, budget());
    const Sample x = sampler.any({shape[0], shape[1] + 1}, DType::f32);
    sampler.may_repeat = false;
    const Tensor y = sampler.any(shape, DType::f16).tensor;
    client().launch(differences, {.threads = {shape[1], shape[0]}}, x.tensor, y);
    const HostArray due(shape, [&](const Shape& i) { return x.host[{i[0], i[1] + 1}] - x.host[i]; });
    EXPECT_TRUE(matches(y, DType::f16, due, [&](const Shape&) { return 8 * step_error(); }))
        << layout_of(x.tensor) << layout_of(y);
  });
}

TEST_P(Tensors, EachAxisOfAnArgumentIsChecked) {
  const Kernel poke{"poke", [](k::I32 column, k::TensorInOut<int, 2> x) { x[marked(1), column] += 10; }};
  const Tensor x = Tensor::zeros(client(), {3, 2}, DType::i32);
  for (const int column : {2, -1}) {
    client().launch(poke, {.blocks = 1, .block = 1}, column, x);
    const Error error = error_of([&] { client().wait(); });
    EXPECT_TRUE(locates_faults() ? says(error, Reason::kernel_fault, "argument 2 outside its shape", marked_line)
                                 : says(error, Reason::kernel_fault, "poke"));
  }
  client().launch(poke, {.blocks = 1, .block = 1}, 1, x);
  EXPECT_EQ(x.download<int>(), (std::vector{0, 0, 0, 10, 0, 0}));
}

TEST_P(Tensors, AContiguousOneIsABuffer) {
  const Kernel number{"number", [](k::Out<int> x) { x[k::thread_rank()] = k::cast<int>(x.size()); }};
  const Tensor x = Tensor::zeros(client(), {3, 2}, DType::i32);
  client().launch(number, {.blocks = 1, .block = 4}, x.slice(0, 1));
  EXPECT_EQ(x.download<int>(), (std::vector{0, 0, 4, 4, 4, 4}));

  const auto refusal = [&](const auto& kernel, const auto&... arguments) {
    return error_of([&] { client().launch(kernel, {.blocks = 1}, arguments...); });
  };
  const Tensor floats = Tensor::zeros(client(), {3, 2});
  const Tensor halves = floats.to(DType::f16);
  EXPECT_TRUE(says(refusal(number, x.transpose()), Reason::invalid_argument, "argument 1", "contiguous()"));
  EXPECT_TRUE(says(refusal(number, floats), Reason::invalid_argument, "f32", "i32"));
  EXPECT_TRUE(says(refusal(number, x.read_only()), Reason::invalid_argument, "read-only"));
  EXPECT_TRUE(says(refusal(differences, floats, floats), Reason::invalid_argument, "argument 2", "f16"));
  EXPECT_TRUE(says(refusal(differences, floats[0], halves), Reason::invalid_argument, "[2]", "rank 2"));
  EXPECT_TRUE(
      says(refusal(differences, floats, halves[0].broadcast({3, 2})), Reason::invalid_argument, "share memory"));
}

}  // namespace
}  // namespace anydev::testing
