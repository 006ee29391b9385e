// The client's calls that order work.

#include <anydev/client.hpp>

#include "client/state.hpp"

namespace anydev {

Device Client::device() const { return stream_->device->device; }

const Properties& Client::properties() const { return stream_->device->backend->properties(); }

void Client::wait() const { stream_->ask(&runtime::Queue::wait); }

Client Client::new_stream() const {
  stream_->device->require_usable();
  return Client(std::make_shared<detail::Stream>(stream_->device));
}

Client Client::on_stream(NativeStream stream) const {
  stream_->device->require_usable();
  return Client(std::make_shared<detail::Stream>(stream_->device, stream));
}

Event Client::mark() const {
  return Event(std::make_shared<detail::EventState>(
      detail::EventState{stream_->device, stream_->ask(&runtime::Queue::mark, false)}));
}

void Client::wait_for(const Event& event) const {
  event.state_->device == stream_->device ? stream_->queue().wait_for(*event.state_->marker) : event.wait();
}

NativeStream Client::native() const { return stream_->queue().native(); }

bool Event::done() const {
  state_->device->require_usable();
  return state_->marker->reached();
}

void Event::wait() const {
  state_->device->require_usable();
  state_->marker->wait();
}

}  // namespace anydev
