#pragma once

#include <span>
#include <string>

#include "runtime/backend.hpp"
#include "runtime/check/ordering.hpp"
#include "runtime/check/races.hpp"

namespace anydev::runtime::check {

/// What the checker adds to an interpreted launch: it sees each access, and words what it finds.
class Watcher {
 public:
  Watcher(const ir::Kernel& kernel, const Dispatch& dispatch);

  void begin_block(const std::array<std::uint32_t, 3>& block);
  /// An access in range, to these bytes. `changes` is as for `RaceDetector::note`.
  std::optional<Error> note(const ir::Instruction& access, std::uint32_t rank, std::uint64_t index,
                            std::span<const std::byte> bytes, bool changes);

  /// A thread of the current block: "thread (3, 0, 0) of block (1, 0, 0)".
  std::string name_of(std::uint32_t rank) const { return name_of(rank, block_); }
  const std::vector<Footprint>& footprints() const { return footprints_; }

  RaceDetector races;

 private:
  std::string name_of(std::uint32_t rank, std::uint64_t block) const;

  const ir::Kernel& kernel_;
  const Dispatch& dispatch_;
  std::uint64_t block_ = 0;
  /// For each buffer and each `Touch`; null where there was none.
  std::vector<Footprint> footprints_;
  /// By memory. Buffers that nothing writes need no history.
  std::vector<bool> can_race_;
};

}  // namespace anydev::runtime::check
