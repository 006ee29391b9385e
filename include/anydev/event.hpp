#pragma once

#include <memory>
#include <utility>

namespace anydev {

namespace detail {
struct EventState;
}

/// A point in a stream's work, from `Client::mark`.
class Event {
 public:
  /// Whether all the work before it has finished.
  bool done() const;
  /// Blocks until then. A kernel's fault is left for its stream's own `wait`.
  void wait() const;

  // Moving copies, so that no event is ever empty.
  Event(const Event&) = default;
  Event& operator=(const Event&) = default;

 private:
  friend class Client;
  explicit Event(std::shared_ptr<detail::EventState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::EventState> state_;
};

}  // namespace anydev
