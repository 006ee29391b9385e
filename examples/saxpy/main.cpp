// y = 2x + y, on the best device that the machine has.

#include <cstdio>
#include <span>
#include <vector>

#include <anydev/anydev.hpp>

namespace k = anydev::lang;

namespace {

const anydev::Kernel saxpy{"saxpy", [](k::F32 a, k::In<float> x, k::InOut<float> y) {
                             auto i = k::global_id().x;
                             k::exit_if(i >= y.size());
                             y[i] = a * x[i] + y[i];
                           }};

std::vector<float> run(std::span<const float> xs, std::span<const float> ys) {
  anydev::Client client = anydev::open("auto");
  auto x = client.upload(xs);
  auto y = client.upload(ys);
  client.launch(saxpy, {.threads = y.size(), .block = 256}, 2.0F, x, y);  // types are checked at compile time
  return client.download(y);
}

}  // namespace

int main() try {
  for (const float y : run(std::vector{1.0F, 2.0F, 3.0F}, std::vector{10.0F, 20.0F, 30.0F})) std::printf("%g ", y);
  std::printf("\n");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
