#include "client/exit.hpp"

#include "base/exit.hpp"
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

void finish_work_at_exit(const Client& client) { base::at_exit(finish_work, new Watched(client.stream().device)); }

}  // namespace anydev::detail
