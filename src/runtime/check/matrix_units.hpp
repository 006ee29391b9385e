#pragma once

// What NVIDIA's matrix instructions compute, so that the code which is traced for them can be checked without a GPU.

#include <functional>

#include "ir/kernel.hpp"
#include "runtime/check/warp.hpp"

namespace anydev::runtime::check {

/// One lane's result. `operand(lane, n)` is that lane's operand number n, and `element(index)` reads the shared array.
std::uint64_t evaluate_matrix(const ir::Instruction& instruction, std::size_t lane,
                              const std::function<std::uint64_t(std::size_t, std::size_t)>& operand,
                              const std::function<std::uint64_t(std::uint64_t)>& element);

/// The same for `group_product`, whose threads are numbered in the block, and which reads two tiles.
std::uint64_t evaluate_group_product(const ir::Kernel& kernel, const ir::Instruction& it, std::uint32_t rank,
                                     const std::function<std::uint64_t(std::size_t, std::size_t)>& operand,
                                     const std::function<std::uint64_t(std::uint64_t)>& left,
                                     const std::function<std::uint64_t(std::uint64_t)>& right);

}  // namespace anydev::runtime::check
