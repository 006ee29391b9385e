#pragma once

#include <functional>
#include <string_view>

namespace anydev {

using LogCallback = std::function<void(std::string_view message)>;

/// Sends the library's log to `callback`, which any thread may call. With an empty one, the default, messages are
/// dropped, or go to standard error if `ANYDEV_LOG` is `1`.
void set_log_callback(LogCallback callback);

}  // namespace anydev
