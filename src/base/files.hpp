#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace anydev::base {

/// Owns a file descriptor; false if it holds none.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  int number_ = -1;
};

/// These fail with `file_too_large` past `limit` bytes.
std::string read_file(const std::string& path, std::size_t limit, std::error_code& error);
std::string read_standard_input(std::size_t limit, std::error_code& error);

/// Whether a file may be that large. Writing past the process's limit would kill it.
bool may_write(std::size_t bytes);

// For the kernel's files, any of which may be missing: what cannot be read is empty.

inline constexpr std::size_t largest_kernel_file = std::size_t{16} << 20U;
inline constexpr std::size_t longest_path = 4096;

/// Trimmed.
std::string read_text(const std::string& path);
/// Decimal, or hexadecimal after "0x".
std::optional<std::uint64_t> read_number(const std::string& path);
/// Sorted.
std::vector<std::string> list_directory(const std::string& path);
/// The last part of a symbolic link's target.
std::string link_target_name(const std::string& path);
bool exists(const std::string& path);

/// What opening a device node for reading and writing gives.
std::error_code try_open(const std::string& path);
/// The name, or failing that the number, of the group that owns it.
std::string group_of(const std::string& path);

}  // namespace anydev::base
