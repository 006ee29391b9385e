#include "base/log.hpp"

#include <cstdio>
#include <mutex>
#include <string>
#include <utility>

#include <anydev/log.hpp>

#include "base/text.hpp"

namespace anydev {
namespace {

std::mutex callback_mutex;

LogCallback& installed_callback() {
  static LogCallback callback;
  return callback;
}

}  // namespace

void set_log_callback(LogCallback callback) {
  const std::scoped_lock lock(callback_mutex);
  installed_callback() = std::move(callback);
}

void base::log(std::string_view message) {
  std::unique_lock lock(callback_mutex);
  const LogCallback callback = installed_callback();
  lock.unlock();  // The callback may use the library.
  if (callback) return callback(message);

  if (!is_switched_on("ANYDEV_LOG")) return;
  std::fputs(("anydev: " + std::string(message) + "\n").c_str(), stderr);
}

}  // namespace anydev
