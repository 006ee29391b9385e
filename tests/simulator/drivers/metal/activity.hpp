#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace simulated::metal {

/// What the simulated Metal has seen, and how it is to go wrong. A test gets it from `MTLSimulatedActivity`.
struct Activity {
  /// Calls that break a rule of Objective-C's or of Metal's, such as an over-release. Each was then ignored.
  std::vector<std::string> misuses;
  /// Lets all committed work end, and gives the class of each object that someone still has a reference to.
  std::vector<std::string> (*leaks)();

  /// How often each selector was sent.
  std::map<std::string, int> sent;
  /// This selector gives nil, as when Metal fails, at that value of its count.
  std::map<std::string, int> fails_at;
  /// If not empty, a command buffer fails with these words, once that many more have run.
  std::string gpu_error;
  int runs_before_gpu_error = 0;

  /// Along each axis of a dispatch. The rest are left out, so that a huge grid can be tried.
  std::uint64_t most_blocks_run = UINT32_MAX;
  /// The blocks of each dispatch.
  std::vector<std::array<std::uint64_t, 3>> grids;
};

}  // namespace simulated::metal
