#include "base/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/text.hpp"

namespace anydev::base {
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

std::string read_all(int descriptor, std::size_t limit, std::error_code& error) {
  error = descriptor >= 0 ? std::error_code() : last_error();
  std::string content;
  std::array<char, 16384> chunk;
  while (!error) {
    const ssize_t count = read(descriptor, chunk.data(), chunk.size());
    if (count == 0) return content;
    if (count > 0) content.append(chunk.data(), static_cast<std::size_t>(count));
    if (count < 0 && errno != EINTR) error = last_error();
    if (content.size() > limit) error = std::make_error_code(std::errc::file_too_large);
  }
  return {};
}

}  // namespace

Descriptor::~Descriptor() {
  if (*this) close(number_);
}

std::string read_file(const std::string& path, std::size_t limit, std::error_code& error) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return read_all(file.number(), limit, error);
}

// Not by way of /dev/stdin, which does not open if it is a socket, as under ssh, or another user's pipe.
std::string read_standard_input(std::size_t limit, std::error_code& error) {
  return read_all(STDIN_FILENO, limit, error);
}

bool may_write(std::size_t bytes) {
  rlimit most{};
  return getrlimit(RLIMIT_FSIZE, &most) != 0 || bytes <= most.rlim_cur;
}

std::string read_text(const std::string& path) {
  std::error_code ignored;
  return std::string(trim(read_file(path, largest_kernel_file, ignored)));
}

std::optional<std::uint64_t> read_number(const std::string& path) {
  const std::string text = read_text(path);
  return text.starts_with("0x") ? parse_unsigned(text.substr(2), 16) : parse_unsigned(text);
}

std::vector<std::string> list_directory(const std::string& path) {
  std::vector<std::string> names;
  DIR* directory = opendir(path.c_str());
  if (directory == nullptr) return names;
  while (const dirent* entry = readdir(directory)) {
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  closedir(directory);
  std::sort(names.begin(), names.end());
  return names;
}

std::string link_target_name(const std::string& path) {
  std::array<char, 4096> target;
  const ssize_t length = readlink(path.c_str(), target.data(), target.size());
  return length > 0 ? std::string(split({target.data(), static_cast<std::size_t>(length)}, '/').back()) : "";
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::error_code try_open(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  return file ? std::error_code() : last_error();
}

std::string group_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  group entry{};
  group* found = nullptr;
  std::vector<char> storage(65536);
  getgrgid_r(status.st_gid, &entry, storage.data(), storage.size(), &found);
  return found != nullptr ? printable(found->gr_name) : std::to_string(status.st_gid);
}

}  // namespace anydev::base
