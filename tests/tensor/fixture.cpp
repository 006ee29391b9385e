#include "tensor/fixture.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "base/text.hpp"

namespace anydev::testing {

Client Tensors::open_subject() const {
  return client_of(GetParam() == "ptxas" ? "ptxas/by_warps/checker" : GetParam());
}

void Tensors::for_each_seed(const std::function<void(Sampler&)>& trial) {
  const auto setting = [](const char* name, std::uint64_t otherwise) {
    const char* text = std::getenv(name);
    return static_cast<std::uint32_t>(base::parse_unsigned(text != nullptr ? text : "").value_or(otherwise));
  };
  // Subjects have different seeds, so that between them they try more.
  const std::uint32_t first = setting("ANYDEV_RANDOM_FIRST", std::hash<std::string>()(GetParam()) % 1000 * 1000);
  const std::uint32_t count = setting("ANYDEV_RANDOM_COUNT", GetParam() == "checker"       ? 16
                                                             : is_slow()                   ? 4
                                                             : client().device().is_wgpu() ? 8
                                                                                           : 24);
  for (std::uint32_t seed = first; seed < first + count && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Sampler sampler(client(), seed);
    sampler.specials = seed % 2 == 1 && client().properties().ieee_floats;
    where_offered([&] { trial(sampler); });
  }
}

std::string layout_of(const Tensor& tensor) {
  return fmt::format("{} {} with strides {}; ", to_string(tensor.dtype()), to_string(tensor.shape()),
                     to_string(tensor.strides()));
}

INSTANTIATE_TEST_SUITE_P(, Tensors, ::testing::ValuesIn(subjects()), name_of_subject);

}  // namespace anydev::testing
