#include "base/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <pwd.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __APPLE__
#include <crt_externs.h>
#else
#include <sys/prctl.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include "base/files.hpp"
#include "base/text.hpp"

namespace anydev::base {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr int first_private_descriptor = 4;

#ifdef __APPLE__
// macOS lacks these. A child that we spawn inherits only what it is given, so the pipe needs no flag.
#define environ (*_NSGetEnviron())
constexpr short only_given_descriptors = POSIX_SPAWN_CLOEXEC_DEFAULT;
int pipe2(int* ends, int /*flags*/) { return pipe(ends); }
int ppoll(pollfd* pipes, nfds_t count, const timespec* below_a_second, const sigset_t* /*mask*/) {
  return poll(pipes, count, static_cast<int>((below_a_second->tv_nsec + 999'999) / 1'000'000));
}
#else
constexpr short only_given_descriptors = 0;
#endif

struct Child {
  pid_t id = -1;
  Descriptor pipe;
  std::string text;
  Outcome outcome;
};

// A host that closed its standard streams would get the pipe as one of them, and might write into it.
Descriptor out_of_the_way(int number) {
  const Descriptor original(number);
  return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, first_private_descriptor));
}

// Returns an errno value.
int spawn(const Command& command, Child& child) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return errno;
  child.pipe = out_of_the_way(ends[0]);
  const Descriptor write_end = out_of_the_way(ends[1]);
  if (!child.pipe || !write_end) return EMFILE;

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {0, 1, 2}) posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  posix_spawn_file_actions_adddup2(&actions, write_end.number(), command.reply_descriptor);
#if __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234
  posix_spawn_file_actions_addclosefrom_np(&actions, std::max(command.reply_descriptor + 1, 3));
#endif

  // What the host blocks or ignores is none of the child's business.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | only_given_descriptors);

  std::vector<std::string> copies = command.arguments;
  std::vector<char*> arguments(copies.size() + 1);
  std::transform(copies.begin(), copies.end(), arguments.begin(), [](std::string& copy) { return copy.data(); });
  const int error = posix_spawn(&child.id, arguments.front(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// A whole line is the reply: the pipe's end may never come, if another thread forked while it was open.
void receive(Child& child) {
  std::array<char, 16384> chunk;
  const ssize_t count = read(child.pipe.number(), chunk.data(), chunk.size());
  if (count < 0 && errno == EINTR) return;
  if (count > 0 && !child.outcome.reply) {
    child.text.append(chunk.data(), static_cast<std::size_t>(count));
    if (const std::size_t end = child.text.find('\n'); end != std::string::npos) {
      child.outcome.reply = child.text.substr(0, end);
    }
  }
  if (count == 0 && !child.outcome.reply && !child.text.empty()) child.outcome.reply = child.text;
  child.outcome.said_too_much = !child.outcome.reply && child.text.size() > longest_reply;
  if (count <= 0 || child.outcome.said_too_much) child.pipe = Descriptor();
}

void try_reap(Child& child) {
  int status = 0;
  const pid_t result = waitpid(child.id, &status, WNOHANG);
  if (result == 0 || (result < 0 && errno == EINTR)) return;
  if (result > 0 && WIFEXITED(status)) child.outcome.exit_status = WEXITSTATUS(status);
  if (result > 0 && WIFSIGNALED(status)) child.outcome.signal = WTERMSIG(status);
  child.id = -1;
}

// Returns when every child has gone and its pipe is read, or at the deadline.
void wait_for(std::vector<Child>& children, Clock::time_point deadline) {
  std::chrono::nanoseconds nap = 50us;
  while (true) {
    std::vector<pollfd> pipes;
    bool running = false;
    bool exiting = false;
    for (Child& child : children) {
      if (child.id > 0) try_reap(child);
      running = running || child.id > 0;
      exiting = exiting || (child.id > 0 && !child.pipe);
      pipes.push_back({child.pipe.number(), POLLIN, 0});
    }

    // No descriptor tells of an exit, but it follows closely on the pipe's closing.
    const std::chrono::nanoseconds left = std::max(deadline - Clock::now(), Clock::duration::zero());
    const timespec timeout{0, running ? std::min({left, exiting ? nap : 20ms, {20ms}}).count() : 0};
    if (exiting) nap = std::min<std::chrono::nanoseconds>(nap * 5 / 4, 5ms);
    const int ready = ppoll(pipes.data(), pipes.size(), &timeout, nullptr);
    for (std::size_t at = 0; ready > 0 && at < pipes.size(); ++at) {
      if (pipes[at].revents != 0) receive(children[at]);
    }
    if ((!running && ready == 0) || left == 0ns) return;
  }
}

// A process that is stuck inside a driver cannot be killed until the driver lets go.
void reap_later(pid_t id) {
  std::thread([id] {
    while (waitpid(id, nullptr, 0) < 0 && errno == EINTR) {
    }
  }).detach();
}

}  // namespace

std::string Outcome::ending() const {
  if (said_too_much) return "wrote over " + format_bytes(longest_reply);
  if (signal) return fmt::format("was killed by signal {} ({})", *signal, strsignal(*signal));
  return exit_status ? fmt::format("exited with status {}", *exit_status) : "ended";
}

std::vector<Outcome> run_all(const std::vector<Command>& commands, std::chrono::duration<double> deadline) {
  std::vector<Child> children(commands.size());
  for (std::size_t at = 0; at < commands.size(); ++at) {
    if (const int error = spawn(commands[at], children[at]); error != 0) {
      children[at] = {};
      children[at].outcome.start_error = std::generic_category().message(error);
    }
  }
  wait_for(children, Clock::now() + std::chrono::duration_cast<Clock::duration>(deadline));

  for (Child& child : children) {
    child.outcome.timed_out = child.id > 0;
    if (child.id > 0) kill(child.id, SIGKILL);
    child.pipe = Descriptor();
  }
  wait_for(children, Clock::now() + 500ms);

  std::vector<Outcome> outcomes;
  for (Child& child : children) {
    if (child.id > 0) reap_later(child.id);
    outcomes.push_back(std::move(child.outcome));
  }
  return outcomes;
}

void keep_exit_statuses() { std::signal(SIGCHLD, SIG_DFL); }

std::string system_name() {
  utsname system{};
  uname(&system);
  return fmt::format("{} {} {}", system.sysname, system.release, system.machine);
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

std::uint32_t process_id() { return static_cast<std::uint32_t>(getpid()); }

std::string process_name(std::uint32_t id) { return read_text(fmt::format("/proc/{}/comm", id)); }

bool process_exists(std::uint32_t id) { return kill(static_cast<pid_t>(id), 0) == 0 || errno != ESRCH; }

std::vector<std::string> own_arguments() {
#ifdef __APPLE__
  return {*_NSGetArgv(), *_NSGetArgv() + *_NSGetArgc()};
#else
  const std::string line = read_text("/proc/self/cmdline");
  if (line.empty()) return {program_invocation_name};
  const auto words = split(line, '\0');
  return {words.begin(), words.end()};
#endif
}

std::string user_name(std::uint32_t id) {
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> storage(16384);
  getpwuid_r(id, &entry, storage.data(), storage.size(), &found);
  return found != nullptr ? printable(found->pw_name) : std::to_string(id);
}

void become_helper(int reply_descriptor) {
#ifndef __APPLE__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  fcntl(reply_descriptor, F_SETFD, FD_CLOEXEC);
}

void reply_and_exit(int reply_descriptor, const std::string& line) {
  _exit(dprintf(reply_descriptor, "%s\n", line.c_str()) > 0 ? 0 : 1);
}

}  // namespace anydev::base
