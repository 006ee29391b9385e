#pragma once

// What a side's program supplies. Its `main` is serve.cpp.

#include <memory>
#include <span>
#include <string>

#include "sides/job.hpp"

namespace bench {

/// A job whose buffers are on the device.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Launches every step, then waits.
  virtual void run() = 0;
  /// Copies the job's result into `bytes`, which has its size.
  virtual void read_result(std::span<std::byte> bytes) = 0;
  virtual std::string listing() { return {}; }
};

/// `setting` is the program's one argument.
std::unique_ptr<Runner> prepare(const Job& job, const std::string& setting);

/// The text of a file in programs/.
std::string read_program(const std::string& name);

}  // namespace bench
