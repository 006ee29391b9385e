#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <anydev/error.hpp>

#include "base/fork_locks.hpp"
#include "runtime/check/races.hpp"

namespace anydev::runtime::check {

/// Bytes that a piece of work used.
struct Footprint {
  const std::byte* first;
  const std::byte* end;
  Touch touch;
};

/// Finds work on two streams that uses the same bytes with no event or wait between: on a GPU, a result read too soon.
class StreamOrder {
 public:
  using Stream = std::uint64_t;
  /// For each stream, how much of its work is known to be done.
  using Clock = std::map<Stream, std::uint64_t>;

  Stream add_stream();
  /// `what` names the work in a report.
  std::optional<Error> submit(Stream stream, const std::string& what, const std::vector<Footprint>& footprints);
  Clock mark(Stream stream);
  void stream_waits(Stream stream, const Clock& clock);
  /// All work given after this, on any stream, follows the clock's.
  void host_waits(const Clock& clock);
  /// The memory may come back as a new buffer.
  void forget(const std::byte* first, const std::byte* end);

 private:
  struct Use {
    Footprint footprint;
    Stream stream;
    std::uint64_t time;
    std::string what;
  };

  base::AwaitedByFork<std::mutex> mutex_;
  std::vector<Clock> streams_;
  Clock host_;
  /// Those that the host has not waited for.
  std::vector<Use> uses_;
};

}  // namespace anydev::runtime::check
