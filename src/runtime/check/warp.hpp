#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "ir/evaluate.hpp"

namespace anydev::runtime::check {

template <class T>
using PerLane = std::array<T, ir::warp_size>;

/// Each lane's result of a warp operation, from the operands of the lanes that are present.
PerLane<std::uint64_t> evaluate_warp(const ir::Instruction& instruction, const PerLane<std::optional<ir::Bits>>& lanes);

}  // namespace anydev::runtime::check
