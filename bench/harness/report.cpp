#include "harness/report.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

/// The best setting of each runtime, anydev first.
std::vector<Timing> best_settings(const CaseResult& result) {
  std::vector<Timing> best;
  for (const Timing& timing : result.timings) {
    const auto same = std::ranges::find(best, timing.runtime, &Timing::runtime);
    if (same == best.end()) {
      best.push_back(timing);
    } else if (timing.median().value_or(INFINITY) < same->median().value_or(INFINITY)) {
      *same = timing;
    }
  }
  return best;
}

/// The fastest peer's time over anydev's. There is none if any runtime did not run: it might have been the fastest.
std::optional<double> ratio_of(const CaseResult& result) {
  std::vector<double> medians;
  for (const Timing& timing : best_settings(result)) {
    if (!timing.median()) return std::nullopt;
    medians.push_back(*timing.median());
  }
  if (medians.size() < 2) return std::nullopt;
  return *std::min_element(medians.begin() + 1, medians.end()) / medians.front();
}

struct Score {
  std::optional<double> ratio;
  /// The cases under the least ratio.
  std::vector<std::string> too_slow;
  bool met = false;
};

Score score_of(const Result& result) {
  Score score;
  double logarithms = 0;
  int count = 0;
  for (const CaseResult& each : result.cases) {
    if (!each.work->scored) continue;
    const std::optional<double> ratio = ratio_of(each);
    if (!ratio) return {};
    if (*ratio < result.benchmark->least.value_or(0)) score.too_slow.push_back(each.work->name);
    logarithms += std::log(*ratio);
    ++count;
  }
  if (count == 0) return {};
  score.ratio = std::exp(logarithms / count);
  score.met = *score.ratio >= result.benchmark->target && score.too_slow.empty();
  return score;
}

std::string name_of(const Timing& timing) {
  return timing.setting.empty() ? timing.runtime : fmt::format("{} ({})", timing.runtime, timing.setting);
}

std::string time_text(std::optional<double> seconds) {
  if (!seconds) return "-";
  return *seconds < 1e-3 ? fmt::format("{:.2f} us", *seconds * 1e6) : fmt::format("{:.2f} ms", *seconds * 1e3);
}

std::string ratio_text(std::optional<double> ratio) { return ratio ? fmt::format("{:.2f}x", *ratio) : "-"; }

Json or_null(std::optional<double> number, double scale = 1) { return number ? Json(*number * scale) : Json(); }

Json to_json(const CaseResult& result) {
  Json json{{"name", result.work->name}, {"ratio", or_null(ratio_of(result))}, {"scored", result.work->scored}};
  if (!result.work->note.empty()) json["note"] = result.work->note;
  for (const Timing& timing : result.timings) {
    Json& side = json["sides"][name_of(timing)];
    side = {{"ms", or_null(timing.median(), 1e3)}, {"samples", timing.samples.size()}};
    if (!timing.failure.empty()) side["failure"] = timing.failure;
  }
  return json;
}

}  // namespace

void print_case(const CaseResult& result) {
  fmt::print("  {:<16}", result.work->name);
  if (result.timings.size() > 1) fmt::print("{:>8}", ratio_text(ratio_of(result)));
  for (const Timing& timing : best_settings(result)) {
    fmt::print("  {:>10} {:<{}}", time_text(timing.median()), name_of(timing), timing.setting.empty() ? 0 : 16);
  }
  fmt::print("{}\n", result.work->scored ? "" : "  not scored");
  if (!result.work->note.empty()) fmt::print("    {}\n", result.work->note);
  for (const Timing& timing : result.timings) {
    if (!timing.failure.empty()) fmt::print("    {} failed: {}\n", name_of(timing), timing.failure);
  }
  std::fflush(stdout);
}

void print_summary(const std::vector<Result>& results) {
  constexpr auto row = "{:<18}{:<30}{:>9}{:>9}  {}\n";
  fmt::print("\n");
  fmt::print(row, "Id", "Against", "Ratio", "Target", "Verdict");
  for (const Result& result : results) {
    const Benchmark& benchmark = *result.benchmark;
    const Score score = score_of(result);
    std::string verdict = !score.ratio ? "not measured" : score.met ? "met" : "MISSED";
    if (!score.too_slow.empty()) {
      verdict += fmt::format(" (under {}x: {})", *benchmark.least, fmt::join(score.too_slow, ", "));
    }
    if (result.cases.size() < benchmark.cases.size()) verdict = "some cases only";
    fmt::print(row, benchmark.id, benchmark.peer, ratio_text(score.ratio), ratio_text(benchmark.target), verdict);
  }
}

void write_json(const std::vector<Result>& results, const std::string& path) {
  Json list = Json::array();
  for (const Result& result : results) {
    const Benchmark& benchmark = *result.benchmark;
    const Score score = score_of(result);
    Json cases = Json::array();
    for (const CaseResult& each : result.cases) cases.push_back(to_json(each));
    list.push_back({{"id", benchmark.id},
                    {"peer", benchmark.peer},
                    {"ratio", or_null(score.ratio)},
                    {"target", benchmark.target},
                    {"met", score.met},
                    {"cases", cases}});
  }
  std::ofstream file(path);
  if (!(file << list.dump(2) << '\n' << std::flush)) throw std::runtime_error("cannot write " + path);
}

}  // namespace bench
