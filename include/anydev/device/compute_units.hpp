#pragma once

#include <cstdint>
#include <string_view>

namespace anydev {

/// What hardware a model may use. Units permit hardware and never promise it. Store them by name, not by number.
enum class ComputeUnits : std::uint8_t { cpu_only, cpu_and_gpu, cpu_and_neural_engine, all };

std::string_view to_string(ComputeUnits units);

/// Reads exactly what `to_string` writes. Other text is `invalid_argument`: "unknown compute units name ...".
ComputeUnits parse_compute_units(std::string_view text);

/// The raw value of Core ML's `MLComputeUnits`.
int to_core_ml(ComputeUnits units);

}  // namespace anydev
