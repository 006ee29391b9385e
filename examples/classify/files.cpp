#include "files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace {

bool nests_within(const nlohmann::json& value, int levels) {
  if (!value.is_structured()) return true;
  return levels > 0 && std::ranges::all_of(value, [&](const auto& item) { return nests_within(item, levels - 1); });
}

}  // namespace

MappedFile::MappedFile(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code error;
  size_ = std::filesystem::file_size(path_, error);
  if (error) throw ModelError(path_, error.message());
  if (size_ == 0) throw ModelError(path_, "it is empty");

  const int file = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw ModelError(path_, std::strerror(errno));
  void* start = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0);
  const int failure = errno;
  close(file);
  if (start == MAP_FAILED) throw ModelError(path_, std::strerror(failure));
  start_.reset(static_cast<char*>(start), [size = size_](char* mapped) { munmap(mapped, size); });

  if (bytes().starts_with("version https://git-lfs")) {
    throw ModelError(path_, "it is a Git LFS pointer, not the file itself; run `git lfs pull` in its folder");
  }
}

nlohmann::json parse_json(const MappedFile& file, std::string_view text) {
  if (text.size() > std::size_t{16} << 20U) throw ModelError(file.path(), "it has more than 16 MiB of JSON");
  nlohmann::json value = nlohmann::json::parse(text);
  // Parsing does not recurse, but copying does.
  if (!nests_within(value, 64)) throw ModelError(file.path(), "its JSON nests more than 64 levels deep");
  return value;
}
