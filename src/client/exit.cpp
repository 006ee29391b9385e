#include "client/exit.hpp"

#include "base/library.hpp"
#include "base/log.hpp"
#include "client/state.hpp"

namespace anydev::detail {
namespace {

using Watched = std::weak_ptr<DeviceState>;

void finish_work(void* given) try {
  const std::unique_ptr<Watched> watched(static_cast<Watched*>(given));
  if (const auto device = watched->lock(); device && device->is_usable()) device->drain(several_streams);
} catch (const std::exception& error) {
  base::log(error.what());
}

}  // namespace

void finish_work_at_exit(const Client& client) {
  // The C library's own: this library's does nothing, so that its statics last.
  auto* at_exit = base::Library("").find<int(void (*)(void*), void*, void*)>("__cxa_atexit");
  if (at_exit != nullptr) at_exit(finish_work, new Watched(client.stream().device), nullptr);
}

}  // namespace anydev::detail
