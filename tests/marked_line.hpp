#pragma once

#include <string>

namespace anydev {

/// "file:line" of the latest call of `marked`, which an error's message is expected to name.
inline std::string marked_line;

template <class T>
T marked(const T& value, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  marked_line = std::string(file) + ":" + std::to_string(line);
  return value;
}

}  // namespace anydev
