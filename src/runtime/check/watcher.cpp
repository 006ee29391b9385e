#include "runtime/check/watcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/print.hpp"
#include "runtime/fault.hpp"

namespace anydev::runtime::check {
namespace {

constexpr std::size_t touches = 3;

std::string coordinates(std::uint64_t number, const std::array<std::uint32_t, 3>& shape) {
  return fmt::format("({}, {}, {})", number % shape[0], number / shape[0] % shape[1], number / shape[0] / shape[1]);
}

}  // namespace

Watcher::Watcher(const ir::Kernel& kernel, const Dispatch& dispatch)
    : kernel_(kernel),
      dispatch_(dispatch),
      footprints_(touches * dispatch.buffers.size()),
      can_race_(kernel.memories.size()) {
  for (std::size_t i = 0; i < can_race_.size(); ++i) can_race_[i] = kernel.memories[i].space == ir::Space::shared;
  for (std::size_t written = 0; written < dispatch.buffers.size(); ++written) {
    for (std::size_t i = 0; kernel.memories[written].writable && i < dispatch.buffers.size(); ++i) {
      if (dispatch.buffers[i].start.memory == dispatch.buffers[written].start.memory) can_race_[i] = true;
    }
  }
}

void Watcher::begin_block(const std::array<std::uint32_t, 3>& block) {
  block_ = (std::uint64_t{block[2]} * dispatch_.blocks[1] + block[1]) * dispatch_.blocks[0] + block[0];
  races.begin_block(block_);
}

std::string Watcher::name_of(std::uint32_t rank, std::uint64_t block) const {
  return fmt::format("thread {} of block {}", coordinates(rank, kernel_.block), coordinates(block, dispatch_.blocks));
}

std::optional<Error> Watcher::note(const ir::Instruction& access, std::uint32_t rank, std::uint64_t index,
                                   std::span<const std::byte> bytes, bool changes) {
  const ir::Space space = kernel_.memories[access.memory].space;
  const Touch touch = access.op == ir::Op::load    ? Touch::read
                      : access.op == ir::Op::store ? Touch::write
                                                   : Touch::atomic;
  if (space == ir::Space::buffer) {
    const std::byte* end = bytes.data() + bytes.size();
    Footprint& used = footprints_[touches * access.memory + static_cast<std::size_t>(touch)];
    used = used.first == nullptr ? Footprint{bytes.data(), end, touch}
                                 : Footprint{std::min(used.first, bytes.data()), std::max(used.end, end), touch};
  }
  if (!can_race_[access.memory]) return std::nullopt;

  const auto [rival, unset] =
      races.note(bytes.data(), bytes.size(), space == ir::Space::shared,
                 {.site = access.site, .thread = static_cast<std::uint16_t>(rank), .touch = touch}, changes);
  if (!rival && !unset) return std::nullopt;
  const std::string what =
      fmt::format("kernel {:?}: {} {} at {}", kernel_.name, name_of(rank), describe_access(kernel_, access.site, index),
                  ir::to_string(kernel_.sites[access.site].where));
  if (!rival)
    return Error(Reason::kernel_fault, what + ", which is unset",
                 "store to it first, with k::barrier() between if another thread does");
  constexpr std::array nouns{"read", "store", "atomic"};
  return Error(
      Reason::kernel_fault,
      fmt::format("{}, in a race with the {} by {} at {}", what, nouns.at(static_cast<std::size_t>(rival->touch)),
                  name_of(rival->thread, rival->block), ir::to_string(kernel_.sites[rival->site].where)),
      rival->block == block_ ? "put k::barrier() between them, or make both atomic"
                             : "blocks run in any order: use two launches, or make both atomic");
}

}  // namespace anydev::runtime::check
