#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "ir/kernel.hpp"

namespace anydev::detail {

/// Generated code on disk. It is only a cache: an entry that is missing, damaged or not surely this user's is a miss,
/// and a failure to store one is only logged.
class KernelCache {
 public:
  static constexpr std::uint64_t default_capacity = 256 << 20;

  /// An empty path keeps nothing.
  explicit KernelCache(std::filesystem::path folder, std::uint64_t capacity = default_capacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

  /// `ANYDEV_CACHE_DIR`, else "anydev" among the user's caches.
  static std::filesystem::path default_folder();

  /// A hash of all that generated code depends on: the traced instructions, arrays, block and options, the target,
  /// and the generator's build. Names and lines are not in the code, so they are not in the key.
  static std::string key(const ir::Kernel& kernel, std::string_view target, std::string_view generator);

  std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, std::string_view code) const;

 private:
  std::filesystem::path shard(const std::string& key) const;

  std::filesystem::path folder_;
  std::uint64_t capacity_;
};

}  // namespace anydev::detail
