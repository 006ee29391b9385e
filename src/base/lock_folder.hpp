#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "base/files.hpp"

namespace anydev::base {

/// A folder that every user of the machine can write to, that is local to it, and that nobody removes.
inline constexpr const char* machine_wide_folder = "/dev/shm";

/// Numbers from `start` up to but not including `end`, all below 2^63.
struct Span {
  std::uint64_t start;
  std::uint64_t end;
};

/// A small file that anyone may have written.
struct Note {
  std::string text;
  std::uint32_t owner;
  /// As `std::time` counts.
  std::int64_t written;
};

struct LockFailure : std::system_error {
  using system_error::system_error;
};

/// A folder that users who do not trust each other share. Each opening of it can put marks on spans of numbers, which
/// the others see, and which the kernel takes away when the process ends. Marks are locks on the folder itself, so no
/// file can forge, block or remove one. Nothing here waits, and a forked child keeps no mark alive.
class LockFolder {
 public:
  /// With `create`, a missing folder is made, for all users. Throws `LockFailure`, as marking and looking do.
  LockFolder(const std::string& path, bool create);
  LockFolder(const LockFolder&) = delete;
  LockFolder& operator=(const LockFolder&) = delete;
  ~LockFolder();

  /// False in a forked child, which may then only destroy it.
  bool is_open() const;

  /// Any number of openings may mark the same span.
  void mark(Span span) const;
  void unmark(Span span) const;
  /// Shows `stop` the marks of other openings, cut to `within`, in no order, until it returns true.
  void visit_marks(Span within, const std::function<bool(Span mark)>& stop) const;

  // Notes are an extra: what cannot be done to one is left undone.

  /// Never writes to a file that exists.
  void add_note(const std::string& name, std::string_view text) const;
  /// Sets its time to now. False if it is gone.
  bool touch_note(const std::string& name) const;
  /// Empty for anything but a plain file with one name.
  std::optional<Note> read_note(const std::string& name) const;
  void remove_note(const std::string& name) const;
  std::vector<std::string> names() const { return list_directory(path_); }

  /// Makes the marks outlast `exec`, as `Lease::hold_across_exec` says. The note goes when nobody marks `sign` any
  /// more.
  void hold_across_exec(const std::string& note, Span sign);

 private:
  std::string path_;
  std::uint32_t generation_;
  int descriptor_ = -1;
  Descriptor inherited_;
};

}  // namespace anydev::base
