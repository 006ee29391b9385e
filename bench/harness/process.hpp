#pragma once

#include <sys/types.h>

#include <cstdio>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace bench {

struct Command {
  /// The program, which is looked for on the PATH, then its arguments.
  std::vector<std::string> arguments;
  /// Set on top of this process's environment.
  std::map<std::string, std::string> environment = {};
};

/// A child with pipes for its standard input and output. It is killed with this object.
class Process {
 public:
  /// Throws if it does not start.
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  std::FILE* input() const { return input_.get(); }
  std::FILE* output() const { return output_.get(); }

  /// Stops all of its threads, so that one that spins takes no time from another process.
  void pause() const;
  void resume() const;
  /// Waits for its end, and throws unless that is a success.
  void finish();

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  std::string program_;
  File input_{nullptr, std::fclose};
  File output_{nullptr, std::fclose};
  pid_t id_ = 0;
};

}  // namespace bench
