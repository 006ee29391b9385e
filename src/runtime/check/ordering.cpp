#include "runtime/check/ordering.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace anydev::runtime::check {
namespace {

void advance(StreamOrder::Clock& clock, const StreamOrder::Clock& to) {
  for (const auto& [stream, time] : to) clock[stream] = std::max(clock[stream], time);
}

bool overlap(const Footprint& a, const Footprint& b) {
  return std::less()(a.first, b.end) && std::less()(b.first, a.end);
}

}  // namespace

StreamOrder::Stream StreamOrder::add_stream() {
  const std::scoped_lock lock(*mutex_);
  streams_.emplace_back();
  return streams_.size() - 1;
}

std::optional<Error> StreamOrder::submit(Stream stream, const std::string& what,
                                         const std::vector<Footprint>& footprints) {
  const std::scoped_lock lock(*mutex_);
  Clock& clock = streams_[stream];
  const std::uint64_t time = ++clock[stream];
  std::optional<Error> fault;
  for (const Footprint& now : footprints) {
    for (const Use& use : uses_) {
      if (use.time <= clock[use.stream] || !overlap(use.footprint, now) ||
          (use.footprint.touch == now.touch && now.touch != Touch::write))
        continue;
      fault = Error(Reason::kernel_fault,
                    fmt::format("{} {} a buffer that {} may still be {} on another stream", what,
                                now.touch != Touch::read ? "writes" : "reads", use.what,
                                use.footprint.touch != Touch::read ? "writing" : "reading"),
                    "wait for that stream first, or order the two with mark() and wait_for()");
    }
    // A repeat stands for the earlier use too, so a long loop keeps the list short.
    std::erase_if(uses_, [&](const Use& use) {
      return use.stream == stream && use.footprint.first == now.first && use.footprint.end == now.end &&
             use.footprint.touch == now.touch;
    });
    uses_.push_back({now, stream, time, what});
  }
  return fault;
}

StreamOrder::Clock StreamOrder::mark(Stream stream) {
  const std::scoped_lock lock(*mutex_);
  return streams_[stream];
}

void StreamOrder::stream_waits(Stream stream, const Clock& clock) {
  const std::scoped_lock lock(*mutex_);
  advance(streams_[stream], clock);
}

void StreamOrder::host_waits(const Clock& clock) {
  const std::scoped_lock lock(*mutex_);
  advance(host_, clock);
  std::erase_if(uses_, [&](const Use& use) { return use.time <= host_[use.stream]; });
}

void StreamOrder::forget(const std::byte* first, const std::byte* end) {
  const std::scoped_lock lock(*mutex_);
  std::erase_if(uses_, [&](const Use& use) { return overlap(use.footprint, {first, end, Touch::write}); });
}

}  // namespace anydev::runtime::check
