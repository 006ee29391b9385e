// From a device to its client: the one place that knows every runtime.

#include <fmt/format.h>

#include <array>
#include <map>
#include <mutex>

#include <anydev/client.hpp>
#include <anydev/existing.hpp>

#include "base/fork_locks.hpp"
#include "base/text.hpp"
#include "client/exit.hpp"
#include "client/self_test.hpp"
#include "client/state.hpp"
#include "runtime/check/backend.hpp"
#include "runtime/cpu/backend.hpp"
#include "runtime/cuda/backend.hpp"
#include "runtime/hip/backend.hpp"
#include "runtime/metal/backend.hpp"
#include "runtime/wgpu/backend.hpp"
#include "selection/select.hpp"

namespace anydev {
namespace {

std::unique_ptr<runtime::Backend> open_backend(Device device, const DeviceInfo& info) {
  if (base::is_switched_on("ANYDEV_CHECK")) return runtime::check::open_checker();
  const Runtime wanted = device.runtime();
  // The CPU's code follows Linux's convention on Arm, and would keep values in x18, which macOS clears at any time.
#if !(defined(__APPLE__) && defined(__aarch64__))
  if (wanted == Runtime::cpu)
    return runtime::cpu::open(info.name, runtime::cpu::default_target(), *info.threads,
                              info.memory.total.value_or(PTRDIFF_MAX));
#endif
#if ANYDEV_CUDA
  if (wanted == Runtime::cuda) return runtime::cuda::open(device, info);
#endif
#if ANYDEV_HIP
  if (wanted == Runtime::hip) return runtime::hip::open(device, info);
#endif
#if ANYDEV_METAL
  if (wanted == Runtime::metal) return runtime::metal::open(device, info);
#endif
#if ANYDEV_WGPU
  if (wanted == Runtime::wgpu) return runtime::wgpu::open(device, info);
#endif
  throw Error(Reason::not_linked, fmt::format("this build cannot run kernels on {}", to_string(wanted)),
              "ask for another device");
}

std::unique_ptr<runtime::Backend> open_backend([[maybe_unused]] Device device,
                                               [[maybe_unused]] const ExistingWgpu& existing) {
#if ANYDEV_WGPU
  return runtime::wgpu::open(device, existing);
#else
  throw Error(Reason::not_linked, "this build cannot run kernels on wgpu");
#endif
}

std::unique_ptr<runtime::Backend> open_backend([[maybe_unused]] Device device,
                                               [[maybe_unused]] const ExistingMetal& existing) {
#if ANYDEV_METAL
  return runtime::metal::open(device, existing);
#else
  throw Error(Reason::not_linked, "this build cannot run kernels on Metal");
#endif
}

Client open_tested(Device device, const auto& source) {
  const Client client = detail::make_client(device, open_backend(device, source));
  detail::require_self_test(client);
  return client;
}

bool is_existing(Device device) { return device.kind().type() == Kind::Type::existing; }

/// The shared client of each open device.
class Registry {
 public:
  std::optional<Client> find(Device device) {
    if (std::optional<Client> found = find_working(device)) return found;
    // A driver resets a device only once nothing holds it, so a lost one is closed before any thread opens it again.
    const std::scoped_lock one_at_a_time(opening_);
    return find_or_close(device);
  }

  Client open(const Placement& placement) {
    const Device device = placement.device;
    if (const std::optional<Client> found = find_working(device)) return *found;
    const std::scoped_lock one_at_a_time(opening_);
    if (const std::optional<Client> found = find_or_close(device)) return *found;
    if (const auto failed = failed_tests_.find(device); failed != failed_tests_.end()) throw Error(failed->second);
    try {
      const Client opened = open_tested(device, placement.info);
      if (placement.info.device_class == DeviceClass::software) detail::finish_work_at_exit(opened);
      const std::scoped_lock lock(*mutex_);
      return clients_.emplace(device, opened).first->second;
    } catch (const Error& error) {
      const std::scoped_lock lock(*mutex_);
      if (error.reason() == Reason::self_test_failed) failed_tests_.emplace(device, error);
      throw;
    }
  }

  /// `name` gives the runtime's device of a kind.
  Device add_existing(Device (*name)(Kind), const auto& existing) {
    if (existing.device == nullptr) throw Error(Reason::invalid_argument, "the device to register is null");
    const std::scoped_lock one_at_a_time(opening_);
    if (const auto found = existing_.find(existing.device); found != existing_.end()) return found->second;
    std::size_t& count = registrations_.at(static_cast<std::size_t>(name(Kind::existing(0)).is_metal()));
    const Device device = name(Kind::existing(count));
    const Client opened = open_tested(device, existing);
    const std::scoped_lock lock(*mutex_);
    clients_.emplace(device, opened);
    existing_.emplace(existing.device, device);
    ++count;
    return device;
  }

  /// Gives the client, so that it need not be closed under the locks.
  Client remove_existing(Device device) {
    const std::scoped_lock lock(opening_, *mutex_);
    if (std::erase_if(existing_, [&](const auto& entry) { return entry.second == device; }) == 0)
      throw Error(Reason::no_such_device, "the application has not registered " + device.to_string());
    return clients_.extract(device).mapped();
  }

 private:
  std::optional<Client> find_working(Device device) {
    const std::scoped_lock lock(*mutex_);
    const auto entry = clients_.find(device);
    if (entry == clients_.end()) return std::nullopt;
    const detail::DeviceState& state = *entry->second.stream().device;
    state.require_usable();
    // Only the application can open its device again.
    return !state.backend->is_lost() || is_existing(device) ? std::optional(entry->second) : std::nullopt;
  }

  std::optional<Client> find_or_close(Device device) {
    if (std::optional<Client> found = find_working(device)) return found;
    // Declared first, so that it is closed outside the lock.
    decltype(clients_)::node_type lost;
    const std::scoped_lock lock(*mutex_);
    lost = clients_.extract(device);
    return std::nullopt;
  }

  /// Held while a device opens, which can take seconds. It is enough for reading all but `clients_`.
  base::FreeAfterFork opening_;
  base::AwaitedByFork<std::mutex> mutex_;
  std::map<Device, Client> clients_;
  /// A device that is wrong only at times must not pass by being asked again.
  std::map<Device, Error> failed_tests_;
  /// By the application's handle.
  std::map<void*, Device> existing_;
  /// Of wgpu's devices, and of Metal's.
  std::array<std::size_t, 2> registrations_{};
};

Registry registry;

}  // namespace

Opened open_placed(const Request& request) {
  std::optional<Client> opened;
  Placement placement =
      selection::select_and_open(request, [&](const Placement& candidate) { opened = registry.open(candidate); });
  return {*opened, std::move(placement)};
}

Client open(const Request& request) { return open_placed(request).client; }

Client client(Device device) {
  const std::optional<Client> found = registry.find(device);
  return found ? *found : open(device.to_string());
}

Device register_device(const ExistingWgpu& existing) { return registry.add_existing(&Device::wgpu, existing); }

Device register_device(const ExistingMetal& existing) { return registry.add_existing(&Device::metal, existing); }

void unregister_device(Device device) { registry.remove_existing(device); }

void synchronize(Device device) {
  for (const auto& queue : client(device).stream().device->queues(detail::several_streams)) queue->wait();
}

Client interpreter() { return detail::make_client(Device::cpu(), runtime::check::open_interpreter()); }

Client checker() { return detail::make_client(Device::cpu(), runtime::check::open_checker()); }

}  // namespace anydev
