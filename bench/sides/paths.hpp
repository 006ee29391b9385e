#pragma once

#include <filesystem>
#include <string>

namespace bench {

/// A path in the build tree or the unpacked bundle, whose folder "bin" holds this program.
inline std::string in_tree(const std::string& relative) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

}  // namespace bench
