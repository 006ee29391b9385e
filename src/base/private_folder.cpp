#include "base/private_folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <random>
#include <tuple>
#include <vector>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

namespace anydev::base {
namespace {

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

void make_folders(const std::filesystem::path& path) {
  if (mkdir(path.c_str(), S_IRWXU) == 0 || errno != ENOENT || !path.has_parent_path()) return;
  make_folders(path.parent_path());
  mkdir(path.c_str(), S_IRWXU);
}

}  // namespace

std::filesystem::path user_cache_folder() {
  const char* caches = std::getenv("XDG_CACHE_HOME");
  if (caches != nullptr && *caches == '/') return caches;
  const char* home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? std::filesystem::path(home) / ".cache" : "";
}

std::optional<PrivateFolder> PrivateFolder::open(const std::filesystem::path& path) {
  make_folders(path);
  Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  if (!folder || fstat(folder.number(), &status) != 0 || !is_private(status)) return std::nullopt;
  return PrivateFolder(std::move(folder));
}

std::string PrivateFolder::read(const std::string& name, std::uint64_t limit) const {
  const Descriptor file(openat(folder_.number(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.number(), &status) != 0 || !is_private(status) || std::cmp_greater(status.st_size, limit))
    return {};
  std::string bytes(static_cast<std::size_t>(status.st_size), '\0');
  if (::read(file.number(), bytes.data(), bytes.size()) != status.st_size) return {};
  futimens(file.number(), nullptr);
  return bytes;
}

bool PrivateFolder::write(const std::string& name, std::string_view bytes) const {
  if (!may_write(bytes.size())) return false;
  const std::string draft = fmt::format("{}.{:08x}", name, std::random_device()());
  const Descriptor file(
      openat(folder_.number(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) return false;
  if (::write(file.number(), bytes.data(), bytes.size()) == std::ssize(bytes) &&
      renameat(folder_.number(), draft.c_str(), folder_.number(), name.c_str()) == 0)
    return true;
  unlinkat(folder_.number(), draft.c_str(), 0);
  return false;
}

void PrivateFolder::shrink_to(std::uint64_t bytes) const {
  const int again = openat(folder_.number(), ".", O_RDONLY | O_CLOEXEC);
  if (again < 0) return;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(again), closedir);
  // No writer takes this long.
  const std::time_t abandoned_before = std::time(nullptr) - 600;
  std::vector<std::tuple<std::time_t, long, std::uint64_t, std::string>> files;
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    struct stat status{};
    if (fstatat(folder_.number(), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
      continue;
    const bool is_draft = std::string_view(entry->d_name).contains('.');
    if (is_draft && status.st_mtime < abandoned_before && unlinkat(folder_.number(), entry->d_name, 0) == 0) continue;
    files.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, std::max(status.st_size, status.st_blocks * 512),
                       entry->d_name);
  }
  std::ranges::sort(files, std::greater());
  std::uint64_t kept = 0;
  for (const auto& [seconds, nanoseconds, size, name] : files) {
    kept += size;
    if (kept > bytes) unlinkat(folder_.number(), name.c_str(), 0);
  }
}

}  // namespace anydev::base
