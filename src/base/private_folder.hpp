#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace anydev::base {

/// The user's folder for caches, by the system's convention; empty if there is none.
std::filesystem::path user_cache_folder();

/// A folder whose files only this user can have written. It is held open, so it cannot be swapped for another.
/// Nothing here throws: what cannot be done is left undone.
class PrivateFolder {
 public:
  /// Makes it if need be. Empty if that fails, or if it is another user's, or others may write to it.
  static std::optional<PrivateFolder> open(const std::filesystem::path& path);

  /// Also marks the file as used now. Empty if it is missing or larger than `limit`.
  std::string read(const std::string& name, std::uint64_t limit) const;
  /// Readers see the whole file or none of it. The name has no dot.
  bool write(const std::string& name, std::string_view bytes) const;
  /// Removes what killed writers left, and then the files used longest ago until the rest fit.
  void shrink_to(std::uint64_t bytes) const;

 private:
  explicit PrivateFolder(Descriptor folder) : folder_(std::move(folder)) {}

  Descriptor folder_;
};

}  // namespace anydev::base
