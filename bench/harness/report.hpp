#pragma once

#include <string>
#include <vector>

#include "harness/benchmark.hpp"

namespace bench {

struct CaseResult {
  const Case* work;
  /// anydev's, then the peers'.
  std::vector<Timing> timings;
};

struct Result {
  const Benchmark* benchmark;
  std::vector<CaseResult> cases = {};
};

/// One line of times, then any failures.
void print_case(const CaseResult& result);
/// One line for each id: its ratio, and whether that meets the target.
void print_summary(const std::vector<Result>& results);
void write_json(const std::vector<Result>& results, const std::string& path);

}  // namespace bench
