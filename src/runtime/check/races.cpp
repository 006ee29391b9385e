#include "runtime/check/races.hpp"

namespace anydev::runtime::check {

void RaceDetector::begin_block(std::uint64_t block) {
  block_ = block;
  start_ = barrier_ = ++now_;
  fence_ = atomic_ = 0;
}

void RaceDetector::pass_fence(bool whole_device) {
  fence_ = ++now_;
  if (whole_device) device_fence_of_block_[block_] = fence_;
}

RaceDetector::History& RaceDetector::history_of(const std::byte* address, std::size_t size) {
  constexpr std::uintptr_t page = 1024;
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  std::vector<History>& histories = pages_[{number / page, size}];
  histories.resize(page / size);
  return histories[number % page / size];
}

bool RaceDetector::is_ordered(const Access& earlier, const Access& later) const {
  if (earlier.time == 0) return true;
  if (earlier.block == later.block) {
    return earlier.thread == later.thread || earlier.time < barrier_ ||
           (earlier.time < fence_ && earlier.time < atomic_);
  }
  const auto fence = device_fence_of_block_.find(earlier.block);
  return atomic_ != 0 && fence != device_fence_of_block_.end() && earlier.time < fence->second;
}

RaceDetector::Finding RaceDetector::note(const std::byte* address, std::size_t size, bool shared, Access access,
                                         bool changes) {
  access.time = ++now_;
  access.block = block_;
  History& history = history_of(address, size);
  if (shared && history.write.time < start_) history = {};

  Finding finding;
  finding.unset = shared && history.write.time == 0 && access.touch != Touch::write;
  if ((access.touch != Touch::write || changes) && !is_ordered(history.write, access)) finding.rival = history.write;
  for (const Access& other : history.others) {
    if (other.touch != access.touch && !is_ordered(other, access)) finding.rival = other;
  }

  if (access.touch == Touch::write) {
    history = {access, {}};
  } else {
    history.others.at(is_ordered(history.others[0], access) ? 0 : 1) = access;
  }
  if (access.touch == Touch::atomic) atomic_ = access.time;
  return finding;
}

}  // namespace anydev::runtime::check
