#include "base/lock_folder.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <mutex>
#include <tuple>

#include "base/fork.hpp"
#include "base/launcher.hpp"

namespace anydev::base {
namespace {

constexpr std::size_t longest_note = 256;
constexpr int most_marks = 4096;
// The end of the year 9999. A note's owner can give it any time.
constexpr std::time_t latest_time = 253'402'300'799;
constexpr int folder_flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
constexpr Span everything{0, 0};
// Above the numbers that shell scripts redirect.
constexpr int inherited_descriptor = 60;

[[noreturn]] void fail() { throw LockFailure(errno, std::generic_category()); }

// A lock lives while any copy of its descriptor does, so a forked child closes its copies.
struct OpenFolders {
  std::mutex mutex;
  std::vector<int> descriptors;
};

OpenFolders& open_folders() {
  static OpenFolders folders;
  return folders;
}

void close_in_child() {
  for (const int descriptor : open_folders().descriptors) close(descriptor);
  open_folders().descriptors.clear();
  open_folders().mutex.unlock();
}

[[maybe_unused]] const int watching =
    pthread_atfork([] { open_folders().mutex.lock(); }, [] { open_folders().mutex.unlock(); }, close_in_child);

void make_for_everyone(const std::filesystem::path& path) {
  if (!path.has_relative_path() || exists(path)) return;
  make_for_everyone(path.parent_path());
  if (mkdir(path.c_str(), ACCESSPERMS | S_ISVTX) != 0) return errno == EEXIST ? void() : fail();
  const Descriptor folder(open(path.c_str(), folder_flags | O_NOFOLLOW));
  if (folder) fchmod(folder.number(), ACCESSPERMS | S_ISVTX);
}

struct flock lock_on(Span span, short type) {
  struct flock lock{};
  lock.l_type = type;
  lock.l_whence = SEEK_SET;
  lock.l_start = static_cast<off_t>(span.start);
  lock.l_len = static_cast<off_t>(span.end - span.start);
  return lock;
}

bool set_lock(int descriptor, Span span, short type) {
  struct flock lock = lock_on(span, type);
  return fcntl(descriptor, F_OFD_SETLK, &lock) == 0;
}

// Anything but a plain file with one name may lead to a file of the user's, or never answer.
Descriptor open_note(int folder, const std::string& name, struct stat& status) {
  Descriptor file(openat(folder, name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (file && fstat(file.number(), &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1) return file;
  return {};
}

}  // namespace

LockFolder::LockFolder(const std::string& path, bool create) : path_(path), generation_(fork_generation()) {
  if (create) make_for_everyone(path);
  const std::scoped_lock lock(open_folders().mutex);
  const Descriptor folder(open(path.c_str(), folder_flags));
  if (!folder) fail();
  // A host that closed its standard streams may later put others in their place.
  descriptor_ = fcntl(folder.number(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (descriptor_ < 0) fail();
  open_folders().descriptors.push_back(descriptor_);
  // systemd-tmpfiles leaves a folder alone while it is locked in this way.
  flock(descriptor_, LOCK_SH | LOCK_NB);
}

LockFolder::~LockFolder() {
  if (!is_open()) return;
  // A child that another thread is spawning has a copy for a moment.
  set_lock(descriptor_, everything, F_UNLCK);
  const std::scoped_lock lock(open_folders().mutex);
  std::erase(open_folders().descriptors, descriptor_);
  close(descriptor_);
}

bool LockFolder::is_open() const { return generation_ == fork_generation(); }

void LockFolder::mark(Span span) const {
  if (!set_lock(descriptor_, span, F_RDLCK)) fail();
}

void LockFolder::unmark(Span span) const {
  if (!set_lock(descriptor_, span, F_UNLCK)) fail();
}

// The kernel names one lock that a writer would meet; the others lie on either side of it.
void LockFolder::visit_marks(Span within, const std::function<bool(Span mark)>& stop) const {
  std::vector<Span> unseen{within};
  for (int found = 0; !unseen.empty() && found < most_marks;) {
    const Span span = unseen.back();
    unseen.pop_back();
    if (span.start >= span.end) continue;
    struct flock lock = lock_on(span, F_WRLCK);
    if (fcntl(descriptor_, F_OFD_GETLK, &lock) != 0) fail();
    if (lock.l_type == F_UNLCK) continue;

    const auto start = static_cast<std::uint64_t>(lock.l_start);
    const std::uint64_t end = lock.l_len > 0 ? start + static_cast<std::uint64_t>(lock.l_len) : span.end;
    const Span mark{std::max(start, span.start), std::min(end, span.end)};
    if (stop(mark)) return;
    ++found;
    unseen.insert(unseen.end(), {{mark.end, span.end}, {span.start, mark.start}});
  }
}

void LockFolder::add_note(const std::string& name, std::string_view text) const {
  const Descriptor file(openat(descriptor_, name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) return;
  if (may_write(longest_note)) std::ignore = write(file.number(), text.data(), std::min(text.size(), longest_note));
  // On a full disk it has no text, but still tells its owner and its time.
  fchmod(file.number(), S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH);
}

bool LockFolder::touch_note(const std::string& name) const {
  struct stat status{};
  const Descriptor file = open_note(descriptor_, name, status);
  return file && futimens(file.number(), nullptr) == 0;
}

std::optional<Note> LockFolder::read_note(const std::string& name) const {
  struct stat status{};
  const Descriptor file = open_note(descriptor_, name, status);
  if (!file) return {};
  std::string text(longest_note, '\0');
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(read(file.number(), text.data(), text.size()), 0)));
  return Note{std::move(text), status.st_uid, std::clamp<std::time_t>(status.st_mtime, 0, latest_time)};
}

void LockFolder::remove_note(const std::string& name) const { unlinkat(descriptor_, name.c_str(), 0); }

void LockFolder::hold_across_exec(const std::string& note, Span sign) {
  inherited_ = Descriptor(fcntl(descriptor_, F_DUPFD, inherited_descriptor));
  if (!inherited_) inherited_ = Descriptor(fcntl(descriptor_, F_DUPFD, STDERR_FILENO + 1));
  if (!inherited_) fail();
  keep_until_exit(descriptor_, [&] {
    const Descriptor folder(openat(descriptor_, ".", folder_flags));
    close(descriptor_);
    struct flock lock = lock_on(sign, F_WRLCK);
    if (folder && fcntl(folder.number(), F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK) {
      unlinkat(folder.number(), note.c_str(), 0);
    }
  });
}

}  // namespace anydev::base
