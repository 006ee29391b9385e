#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

namespace anydev::runtime::check {

enum class Touch : std::uint8_t { read, write, atomic };

struct Access {
  /// When it was made, from 1; 0 for none.
  std::uint64_t time = 0;
  std::uint64_t block = 0;
  std::uint32_t site = 0;
  std::uint16_t thread = 0;
  Touch touch = Touch::read;
};

/// Finds pairs of accesses in one launch that nothing orders, given in the order that the interpreter makes them. A
/// barrier orders a block's threads. So does a fence after the first access with an atomic before the second, whichever
/// threads of their blocks make those: that is more than the hardware promises, so a report is never false.
class RaceDetector {
 public:
  void begin_block(std::uint64_t block);
  void pass_barrier() { barrier_ = ++now_; }
  void pass_fence(bool whole_device);

  struct Finding {
    /// The earlier access that this one races with.
    std::optional<Access> rival;
    /// It reads shared memory that the block has not stored.
    bool unset = false;
  };
  /// `changes` is false for a store of the value that is there, which is harmless after another store.
  Finding note(const std::byte* address, std::size_t size, bool shared, Access access, bool changes);

 private:
  struct History {
    Access write;
    /// Since then: the oldest read or atomic that is not ordered before the newest, and the newest.
    std::array<Access, 2> others;
  };

  History& history_of(const std::byte* address, std::size_t size);
  bool is_ordered(const Access& earlier, const Access& later) const;

  std::uint64_t now_ = 0;
  std::uint64_t block_ = 0;
  /// The times, in this block, of its start and of the last of each.
  std::uint64_t start_ = 0;
  std::uint64_t barrier_ = 0;
  std::uint64_t fence_ = 0;
  std::uint64_t atomic_ = 0;
  std::unordered_map<std::uint64_t, std::uint64_t> device_fence_of_block_;
  /// By page and size of access.
  std::map<std::pair<std::uintptr_t, std::size_t>, std::vector<History>> pages_;
};

}  // namespace anydev::runtime::check
