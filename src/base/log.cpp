#include "base/log.hpp"

#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <anydev/log.hpp>

#include "base/fork_locks.hpp"
#include "base/text.hpp"

namespace anydev {
namespace {

base::AwaitedByFork<std::mutex> callback_mutex;
// Behind a pointer, so that none of the callback's own code runs under the lock: it may use the library.
std::shared_ptr<const LogCallback> installed_callback;

}  // namespace

void set_log_callback(LogCallback callback) {
  auto other = callback ? std::make_shared<const LogCallback>(std::move(callback)) : nullptr;
  const std::scoped_lock lock(*callback_mutex);
  installed_callback.swap(other);
}

void base::log(std::string_view message) {
  std::unique_lock lock(*callback_mutex);
  const std::shared_ptr<const LogCallback> callback = installed_callback;
  lock.unlock();
  if (callback) return (*callback)(message);

  if (!is_switched_on("ANYDEV_LOG")) return;
  std::fputs(("anydev: " + std::string(message) + "\n").c_str(), stderr);
}

}  // namespace anydev
