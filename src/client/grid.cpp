#include "client/grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <anydev/error.hpp>

namespace anydev::detail {
namespace {

/// Far more than could ever be run, and it keeps a block's number within 64 bits.
constexpr double most_blocks = 0x1p56;

std::string describe(const Extent& extent) {
  return fmt::format("{}", fmt::join(extent.size.begin(), extent.size.begin() + extent.dimensions, " x "));
}

double volume(const auto& sizes) {
  return static_cast<double>(sizes[0]) * static_cast<double>(sizes[1]) * static_cast<double>(sizes[2]);
}

}  // namespace

Grid resolve(const Launch& launch, const Properties& device) {
  const bool by_threads = launch.threads.dimensions != 0;
  if (by_threads == (launch.blocks.dimensions != 0)) {
    throw Error(Reason::invalid_argument, by_threads ? "a launch has both threads and blocks" : "a launch has no size",
                "give either, as in {.threads = n} or {.blocks = n}");
  }
  const Extent& size = by_threads ? launch.threads : launch.blocks;
  const std::uint32_t usual = std::min(256U, device.max_block_size);
  const Extent block = launch.block.dimensions != 0 ? launch.block
                       : size.dimensions == 1       ? Extent(usual)
                                                    : Extent(16, usual / 16);
  if (std::ranges::min(block.size) < 1 || volume(block.size) > device.max_block_size) {
    throw Error(Reason::invalid_argument, fmt::format("a block of {} threads cannot be launched", describe(block)),
                fmt::format("a block has from 1 to {} threads in all", device.max_block_size));
  }

  Grid grid{};
  bool fits = true;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t given = size.size.at(axis);
    const std::int64_t blocks = by_threads && given > 0 ? (given - 1) / block.size.at(axis) + 1 : given;
    fits &= blocks >= 0 && blocks <= device.max_blocks.at(axis);
    grid.block.at(axis) = static_cast<std::uint32_t>(block.size.at(axis));
    grid.blocks.at(axis) = static_cast<std::uint32_t>(blocks);
  }
  if (fits && volume(grid.blocks) <= most_blocks) return grid;
  throw Error(
      Reason::invalid_argument,
      fmt::format("a grid of {} {} cannot be launched", describe(size), by_threads ? "threads" : "blocks"),
      fmt::format("a grid has from 0 to {} blocks, and at most 2^56 in all", fmt::join(device.max_blocks, " x ")));
}

}  // namespace anydev::detail
