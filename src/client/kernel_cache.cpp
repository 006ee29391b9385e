#include "client/kernel_cache.hpp"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <cstdlib>

#include "base/log.hpp"
#include "base/private_folder.hpp"
#include "base/text.hpp"

namespace anydev::detail {
namespace {

/// One for each first digit of a key. Each keeps to its share of the capacity, so a store lists few files.
constexpr std::uint64_t shards = 16;
constexpr std::size_t hash_digits = 32;

std::string hash(std::string_view bytes) {
  const XXH128_hash_t value = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", value.high64, value.low64);
}

/// It covers the key too, so an entry under another's name is refused.
std::string checksum(const std::string& key, std::string_view code) { return hash(key + hash(code)); }

}  // namespace

std::filesystem::path KernelCache::default_folder() {
  const char* setting = std::getenv("ANYDEV_CACHE_DIR");
  if (setting != nullptr && *setting != '\0') {
    std::error_code ignored;
    return std::filesystem::absolute(setting, ignored);
  }
  const std::filesystem::path caches = base::user_cache_folder();
  return caches.empty() ? caches : caches / "anydev";
}

std::string KernelCache::key(const ir::Kernel& kernel, std::string_view target, std::string_view generator) {
  std::string bytes = fmt::format("{}\n{}\n", generator, target);
  const auto put = [&](const auto&... fields) {
    (bytes.append(reinterpret_cast<const char*>(&fields), sizeof(fields)), ...);
  };
  put(kernel.block, kernel.options.checked, kernel.options.floats, kernel.memories.size());
  for (const ir::Memory& memory : kernel.memories)
    put(memory.space, memory.element_size, memory.type, memory.count, memory.writable);
  for (const ir::Instruction& it : kernel.code) {
    put(it.op, it.type, it.immediate, it.link, it.memory, it.site, it.combine, it.operands.size());
    for (const ir::Id operand : it.operands) put(operand);
  }
  return hash(bytes);
}

std::filesystem::path KernelCache::shard(const std::string& key) const {
  return folder_ / ("anydev-kernels-" + key.substr(0, 1));
}

std::optional<std::string> KernelCache::find(const std::string& key) const {
  const auto folder = folder_.empty() ? std::nullopt : base::PrivateFolder::open(shard(key));
  const std::string entry = folder ? folder->read(key, capacity_ / shards) : "";
  if (entry.size() <= hash_digits) return std::nullopt;
  std::string code = entry.substr(hash_digits);
  if (entry.starts_with(checksum(key, code))) return code;
  return std::nullopt;
}

void KernelCache::store(const std::string& key, std::string_view code) const {
  if (folder_.empty()) return;
  // It could not be read back, and would push all of its shard out.
  if (hash_digits + code.size() > capacity_ / shards)
    return base::log(fmt::format("a kernel is not cached: its code has {}", base::format_bytes(code.size())));
  const auto folder = base::PrivateFolder::open(shard(key));
  if (!folder || !folder->write(key, checksum(key, code).append(code))) {
    base::log(fmt::format("a kernel is not cached: {:?} cannot be written, or is not this user's alone",
                          shard(key).string()));
  }
  if (folder) folder->shrink_to(capacity_ / shards);
}

}  // namespace anydev::detail
