#include "conformance/subjects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <set>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "client/state.hpp"
#include "conformance/hiprtc.hpp"
#include "conformance/neon/backend.hpp"
#include "conformance/ptxas.hpp"
#include "conformance/second_compiler.hpp"
#include "runtime/check/backend.hpp"
#include "runtime/cpu/backend.hpp"
#include "runtime/metal/backend.hpp"

namespace anydev::testing {
namespace {

std::string subject_of(codegen::Machine machine) { return fmt::format("cpu/{}", to_string(machine)); }

std::string unquoted(std::string text) {
  std::erase(text, '"');
  return text;
}

#if ANYDEV_METAL
/// Metal promises no IEEE results, but a simulated GPU can give them, and then its kernels' floats are tested to the
/// bit. Unlike a device's shared client, this one is closed as the program exits.
Client with_ieee_floats(Device device) {
  std::unique_ptr<runtime::Backend> backend = runtime::metal::open(device, describe(device));
  const_cast<Properties&>(backend->properties()).ieee_floats = true;
  return detail::make_client(device, std::move(backend));
}
#endif

/// Prints what ran and what was skipped on each subject; also to the file that ANYDEV_TEST_REPORT names.
class Tally : public ::testing::EmptyTestEventListener {
  struct Counts {
    int passed = 0;
    int failed = 0;
    int skipped = 0;
    std::set<std::string> reasons;
  };

  void OnTestEnd(const ::testing::TestInfo& test) override {
    if (test.value_param() == nullptr) return;
    Counts& counts = counts_[unquoted(test.value_param())];
    const ::testing::TestResult& result = *test.result();
    ++(result.Skipped() ? counts.skipped : result.Passed() ? counts.passed : counts.failed);
    if (result.Skipped()) counts.reasons.emplace(base::trim(result.GetTestPartResult(0).message()));
  }

  void OnTestProgramEnd(const ::testing::UnitTest&) override {
    std::string report;
    for (const auto& [subject, counts] : counts_) {
      report += fmt::format("  {:<20} {:>4} passed {:>3} failed {:>3} skipped\n", subject, counts.passed, counts.failed,
                            counts.skipped);
      for (const std::string& reason : counts.reasons) report += fmt::format("      skipped: {}\n", reason);
    }
    std::cout << "By device:\n" << report;
    const std::string program = std::filesystem::path(base::own_arguments().front()).filename();
    if (const char* path = std::getenv("ANYDEV_TEST_REPORT"))
      std::ofstream(path) << program << ", by device:\n" << report;
  }

  std::map<std::string, Counts> counts_;
};

[[maybe_unused]] const bool tally_installed = (::testing::UnitTest::GetInstance()->listeners().Append(new Tally), true);

}  // namespace

const std::vector<std::string>& subjects() {
  static const std::vector<std::string> all = [] {
    std::vector<std::string> names{"interpreter", "checker", "ptxas"};
    if (rocm_libraries() != nullptr) names.emplace_back("hiprtc");
    for (const codegen::Machine machine : runtime::cpu::host_machines()) names.push_back(subject_of(machine));
    if (names.back() != "cpu/aarch64") names.emplace_back("qemu/aarch64");
    for (const Device device : Device::enumerate_all()) {
      if (!device.is_cpu()) names.push_back(device.to_string());
      if (device.is_metal() && std::getenv("SIMULATED_ROOT") != nullptr) names.push_back(names.back() + "/ieee");
    }
    return names;
  }();
  return all;
}

Client client_of(const std::string& subject) {
  static std::map<std::string, Client> opened;
  if (const auto found = opened.find(subject); found != opened.end()) return found->second;
  const auto remember = [&](const Client& client) { return opened.emplace(subject, client).first->second; };
  if (subject == "interpreter") return remember(interpreter());
  if (subject == "checker") return remember(checker());
#ifndef __APPLE__
  if (subject == "qemu/aarch64") return remember(detail::make_client(Device::cpu(), neon::open()));
#endif
  const auto beside_the_host = [&](void (*compile)(const ir::Kernel&)) {
    auto host = subject.ends_with("/checker") ? runtime::check::open_checker()
                                              : runtime::cpu::open(subject, runtime::cpu::default_target(), 1);
    if (subject.contains("/by_warps/")) {
      Properties card = host->properties();
      card.matrix_groups = false;
      host = claiming(card, std::move(host));
    }
    return remember(detail::make_client(Device::cpu(), also_compiling(compile, std::move(host))));
  };
  if (subject.starts_with("ptxas")) {
    if (!base::exists(PTXAS)) throw Error(Reason::not_linked, "ptxas, from CUDA 12.8 or later, is not installed");
    return beside_the_host([](const ir::Kernel& kernel) { expect_to_assemble(PTXAS, kernel); });
  }
  if (subject == "hiprtc") return beside_the_host(expect_hiprtc_to_compile);
  for (const codegen::Machine machine : runtime::cpu::host_machines()) {
    // An odd count of threads, whatever the machine has, so that shares are ragged; and both tunings.
    const codegen::Target target{.machine = machine, .slow_addition = machine == codegen::Machine::x86_64_v3};
    if (subject == subject_of(machine))
      return remember(detail::make_client(Device::cpu(), runtime::cpu::open(subject, target, 3)));
  }
#if ANYDEV_METAL
  if (subject.ends_with("/ieee")) return remember(with_ieee_floats(Device::parse(base::split(subject, '/').front())));
#endif
  return remember(anydev::open(subject));
}

std::string name_of_subject(const ::testing::TestParamInfo<std::string>& subject) {
  std::string name = subject.param;
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

void Conformance::SetUp() {
  static std::map<std::string, std::string> refusals;
  if (refusals.contains(GetParam())) GTEST_SKIP() << refusals[GetParam()];
  try {
    client_ = open_subject();
  } catch (const Error& error) {
    if (error.reason() != Reason::not_linked && error.reason() != Reason::missing_feature) throw;
    GTEST_SKIP() << (refusals[GetParam()] = error.detail());
  }
}

void Conformance::TearDown() {
  if (client_) {
    EXPECT_NO_THROW(client_->wait());
  }
  if (!lacked_.empty() && !HasFailure()) GTEST_SKIP() << "the device lacks " << lacked_;
}

void Conformance::where_offered(const std::function<void()>& part) {
  try {
    part();
  } catch (const Error& error) {
    const Properties& device = client().properties();
    for (const auto& [property, offered] : {std::pair{"Properties::f64", device.f64},
                                            {"Properties::atomics64", device.atomics64},
                                            {"Properties::fences", device.fences},
                                            {"Properties::ieee_floats", device.ieee_floats}}) {
      if (offered || error.reason() != Reason::missing_feature || !error.detail().contains(property)) continue;
      lacked_ = property;
      return;
    }
    throw;
  }
}

void Conformance::where_floats_are_ieee(const std::function<void()>& part) {
  if (client().properties().ieee_floats) return where_offered(part);
  lacked_ = "Properties::ieee_floats";
}

}  // namespace anydev::testing
