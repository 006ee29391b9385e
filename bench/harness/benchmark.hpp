#pragma once

// To add an id, put a file in ids/ that holds a `Register`.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/race.hpp"

namespace bench {

struct Options {
  /// Where anydev runs, in place of the id's own device.
  std::optional<std::string> device;
  /// Print each kernel's IR and code before timing it.
  bool listing = false;
};

struct Case {
  std::string name;
  /// anydev, then the peers. It is called only if the case is to run.
  std::function<std::vector<Entrant>(const Options&)> entrants;
  /// Whether it counts towards the id's ratio.
  bool scored = true;
  std::string note = {};
};

struct Benchmark {
  std::string id;
  std::string peer;
  /// For the geometric mean of the cases' ratios.
  double target;
  /// For the ratio of each case.
  std::optional<double> least = {};
  std::vector<Case> cases;
};

inline std::vector<Benchmark>& benchmarks() {
  static std::vector<Benchmark> all;
  return all;
}

struct Register {
  explicit Register(Benchmark benchmark) { benchmarks().push_back(std::move(benchmark)); }
};

}  // namespace bench
