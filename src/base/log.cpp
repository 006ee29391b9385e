#include "base/log.hpp"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <utility>

#include <anydev/log.hpp>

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

  const char* setting = std::getenv("ANYDEV_LOG");
  if (setting == nullptr || *setting == '\0' || std::string_view(setting) == "0") return;
  std::fputs(("anydev: " + std::string(message) + "\n").c_str(), stderr);
}

}  // namespace anydev
