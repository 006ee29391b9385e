// A kernel for ctypes to call, which is compiled anew for each exponent.

#include <cstdio>

#include <anydev/anydev.hpp>

namespace k = anydev::lang;

namespace {

void power(k::Config<int> exponent, k::InOut<float> x) {
  k::exit_if(k::global_id().x >= x.size());
  const k::F32 base = x[k::global_id().x];
  for (int i = 1; i < *exponent; ++i) x[k::global_id().x] *= base;
}

}  // namespace

extern "C" bool raise_to(const char* device, int exponent, float* numbers, std::size_t count) try {
  const anydev::Client client = anydev::open(device);
  const anydev::Buffer<float> x = client.upload(std::span(numbers, count));
  client.launch(anydev::Kernel("power", power), {.threads = count}, exponent, x);
  client.download(x, std::span(numbers, count));
  return true;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return false;
}
