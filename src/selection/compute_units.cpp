#include <array>

#include <anydev/device/compute_units.hpp>
#include <anydev/error.hpp>

#include "base/text.hpp"

namespace anydev {

std::string_view to_string(ComputeUnits units) {
  return std::array{"cpu_only", "cpu_and_gpu", "cpu_and_neural_engine", "all"}.at(static_cast<std::size_t>(units));
}

ComputeUnits parse_compute_units(std::string_view text) {
  if (const auto units = base::enum_named(text, ComputeUnits::all)) return *units;
  throw Error(Reason::invalid_argument, "unknown compute units name " + base::quote(text),
              "use cpu_only, cpu_and_gpu, cpu_and_neural_engine or all");
}

int to_core_ml(ComputeUnits units) { return std::array{0, 1, 3, 2}.at(static_cast<std::size_t>(units)); }

}  // namespace anydev
