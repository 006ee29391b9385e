#include "discovery/masks.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace anydev::discovery {
namespace {

constexpr const char* cuda_mask = "CUDA_VISIBLE_DEVICES";

}  // namespace

std::vector<Mask> masks_of(Runtime runtime, const Variables& variables) {
  std::vector<Mask> masks;
  const auto add = [&](const char* name) {
    const auto found = variables.find(name);
    if (found != variables.end()) masks.push_back({name, found->second});
    return found != variables.end();
  };
  if (runtime == Runtime::cuda) add(cuda_mask);
  if (runtime == Runtime::hip) {
    add("ROCR_VISIBLE_DEVICES");
    if (!add("HIP_VISIBLE_DEVICES")) add(cuda_mask);
  }
  return masks;
}

std::string quote_masks(Runtime runtime, const Variables& variables) {
  std::vector<std::string> quoted;
  for (const Mask& mask : masks_of(runtime, variables)) {
    const bool borrowed = runtime == Runtime::hip && mask.variable == cuda_mask;
    quoted.push_back(
        fmt::format("{}={}{}", mask.variable, base::quote(mask.value), borrowed ? " (which HIP reads too)" : ""));
  }
  return base::join(quoted, " with ");
}

std::optional<Problem> hidden_by_masks(Runtime runtime, const Variables& variables, const std::string& what) {
  std::vector<std::string> names;
  for (const Mask& mask : masks_of(runtime, variables)) names.push_back(mask.variable);
  if (names.empty()) return std::nullopt;
  return Problem{std::string(to_string(runtime)), Reason::hidden,
                 fmt::format("{} hides {}", quote_masks(runtime, variables), what),
                 fmt::format("if that is not meant, change or unset {}", base::join(names, " and ")), true};
}

}  // namespace anydev::discovery
