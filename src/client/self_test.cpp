#include "client/self_test.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "client/known_answers.hpp"
#include "client/state.hpp"
#include "codegen/build_id.hpp"

namespace anydev::detail {
namespace {

/// Whether the stream had a fault to report.
bool wait_for_fault(const Client& client) {
  try {
    client.wait();
    return false;
  } catch (const Error& error) {
    if (error.reason() != Reason::kernel_fault) throw;
    return true;
  }
}

/// What the kernel did wrong; empty if nothing.
std::string mistake_of(const Client& client, const KnownAnswer& test) {
  // Each buffer has a word more than the kernel is given, which shows an access past the end.
  const Words inputs = KnownAnswer::inputs();
  const auto results = client.zeros<std::uint32_t>(inputs.size());
  client.launch(test.kernel, {.threads = KnownAnswer::threads, .block = KnownAnswer::block},
                client.upload(inputs).slice(0, KnownAnswer::threads), results.slice(0, KnownAnswer::threads));
  if (wait_for_fault(client) != test.faults) return test.faults ? "missed a fault" : "reported a fault that it had not";

  Words expected(inputs.size());
  test.compute(inputs, expected);
  const Words found = client.download(results);
  const auto [wrong, right] = std::ranges::mismatch(found, expected);
  if (wrong == found.end()) return {};
  return fmt::format("gave {:#x} in place of {:#x} as result {}", *wrong, *right, wrong - found.begin());
}

}  // namespace

void run_self_test(const Client& client) {
  for (const KnownAnswer& test : known_answers()) {
    std::string mistake;
    try {
      mistake = mistake_of(client, test);
    } catch (const Error& error) {
      if (!std::ranges::contains(std::array{Reason::driver_error, Reason::device_lost, Reason::invalid_kernel},
                                 error.reason()))
        throw;
      mistake = "did not run: " + error.detail();
    }
    if (mistake.empty()) continue;
    throw Error(
        Reason::self_test_failed,
        fmt::format("on {} ({}), kernel {:?} {}", client.device().to_string(), client.properties().name,
                    test.kernel.name(), mistake),
        "use another route to the GPU or update its driver, and report this with the output of `anydev doctor`");
  }
}

void require_self_test(const Client& client) {
  const std::string subject = client.stream().device->backend->self_test_subject();
  if (subject.empty()) return;
  // A pass is kept as the code of a kernel with no instructions, so it has the same guards against damage.
  const KernelCache cache(KernelCache::default_folder());
  const std::string key = KernelCache::key({}, "self-test of " + subject, codegen::build_id);
  if (cache.find(key)) return;
  base::log("running the self-test of " + subject);
  run_self_test(client);
  client.trim();
  cache.store(key, subject);
}

}  // namespace anydev::detail
