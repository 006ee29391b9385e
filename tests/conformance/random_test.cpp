// Random kernels, held bit for bit to the interpreter. ANYDEV_RANDOM_FIRST and ANYDEV_RANDOM_COUNT choose the seeds.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <iostream>
#include <numeric>
#include <tuple>

#include "conformance/random/generator.hpp"
#include "conformance/subjects.hpp"

namespace {

struct Record {
  std::uint64_t wide;
  std::uint32_t word;
  std::uint16_t half;
  anydev::Vec<std::uint8_t, 2> bytes;
};

}  // namespace

ANYDEV_STRUCT(Record, wide, word, half, bytes);

namespace anydev::testing {
namespace {

using random::Abilities;
using random::Agreement;
using random::Plan;
using std::uint32_t;
using std::uint64_t;
using Bytes = std::vector<std::byte>;

/// Elements on either side of each buffer, which show an access that went past its end.
constexpr std::size_t margin = 64;

struct Outcome {
  std::optional<Error> fault;
  /// The plan's buffers, then the checksums.
  std::vector<Bytes> buffers;
};

/// Only the sizes of the elements' fields matter: the plan gives them their types.
template <class... Element>
class RandomKernel {
 public:
  RandomKernel(uint64_t seed, const Properties& device)
      : seed_(seed),
        plan_(plan_for(seed, {device.fused_multiply_add, device.f64, device.atomics64, device.ieee_floats})) {}

  const Plan& plan() const { return plan_; }

  Outcome run(const Client& client) const {
    std::size_t next = 0;
    const auto next_contents = [&]() -> const Bytes& { return plan_.buffers[next++].contents; };
    const std::tuple buffers{upload<Element>(client, next_contents())...,
                             upload<uint32_t>(client, Bytes(plan_.threads() * sizeof(uint32_t)))};
    Outcome outcome;
    try {
      with_arguments(std::apply([](const auto&... whole) { return std::tuple(inside_margins(whole)...); }, buffers),
                     [&](const auto&... arguments) { client.launch(arguments...); });
      client.wait();
    } catch (const Error& error) {
      outcome.fault = error;
    }
    std::apply([&](const auto&... buffer) { outcome.buffers = {download(client, buffer)...}; }, buffers);
    return outcome;
  }

  Listing inspect(const Client& client) const {
    return with_arguments(std::tuple<Buffer<Element>..., Buffer<uint32_t>>(),
                          [&](const auto&... arguments) { return client.inspect(arguments...); });
  }

 private:
  template <class T>
  static std::vector<uint32_t> field_sizes() {
    std::vector<uint32_t> sizes;
    lang::detail::for_each_leaf<T>([&](ir::Type type) { sizes.push_back(ir::byte_size(type)); });
    return sizes;
  }

  static Plan plan_for(uint64_t seed, Abilities abilities) { return {seed, abilities, {field_sizes<Element>()...}}; }

  static void body(k::Config<uint64_t> seed, k::Config<Abilities> abilities, k::U32 small, k::U64 large,
                   k::InOut<Element>... buffers, k::Out<uint32_t> checksums) {
    Plan plan = plan_for(*seed, *abilities);
    random::write_kernel(plan, {random::term(small, Agreement::block), random::term(large, Agreement::block)},
                         std::array{buffers.handle()...}, checksums);
  }

  auto with_arguments(const auto& buffers, auto call) const {
    const Kernel kernel{"random", &body, {.checked = plan_.checked, .floats = FloatMode::strict}};
    const Launch launch{.blocks = std::make_from_tuple<Extent>(plan_.blocks),
                        .block = std::make_from_tuple<Extent>(plan_.block)};
    return std::apply(
        [&](const auto&... buffer) {
          return call(kernel, launch, seed_, plan_.dice.abilities(), plan_.small_argument, plan_.large_argument,
                      buffer...);
        },
        buffers);
  }

  template <class T>
  static Buffer<T> inside_margins(const Buffer<T>& whole) {
    return whole.slice(margin, whole.size() - 2 * margin);
  }

  template <class T>
  static Buffer<T> upload(const Client& client, const Bytes& contents) {
    Bytes bytes(contents.size() + 2 * margin * sizeof(T), std::byte{0xA5});
    std::ranges::copy(contents, bytes.begin() + margin * sizeof(T));
    return client.upload(std::span(reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)));
  }

  template <class T>
  static Bytes download(const Client& client, const Buffer<T>& buffer) {
    Bytes bytes(buffer.size_bytes());
    client.download(buffer, std::span(reinterpret_cast<T*>(bytes.data()), buffer.size()));
    return bytes;
  }

  uint64_t seed_;
  Plan plan_;
};

using Subject = RandomKernel<std::uint8_t, std::uint16_t, uint32_t, uint32_t, uint32_t, uint64_t, uint64_t,
                             Vec<std::uint8_t, 3>, Vec<uint32_t, 2>, Vec<uint32_t, 3>, Record>;

/// Empty if there is none.
std::string difference(const Plan& plan, const Outcome& expected, const Outcome& actual) {
  const auto describe = [](const Outcome& outcome) { return outcome.fault ? outcome.fault->what() : "no fault"; };
  if (expected.fault && (plan.recklessness == 0 || expected.fault->detail().find(" element ") == std::string::npos))
    return fmt::format("the kernel should be sound, but the interpreter says: {}", describe(expected));
  if (expected.fault.has_value() != actual.fault.has_value() ||
      (actual.fault && actual.fault->reason() != Reason::kernel_fault)) {
    return fmt::format("expected: {}\ngot: {}", describe(expected), describe(actual));
  }
  for (std::size_t i = 0; i < expected.buffers.size(); ++i) {
    const auto [wanted, got] = std::ranges::mismatch(expected.buffers[i], actual.buffers[i]);
    if (wanted == expected.buffers[i].end()) continue;
    return fmt::format("byte {} of buffer {}, with its margin, is {:#x}, not {:#x}",
                       wanted - expected.buffers[i].begin(), i, static_cast<int>(*got), static_cast<int>(*wanted));
  }
  return {};
}

uint64_t setting(const char* name, uint64_t fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : fallback;
}

// Zero over zero in lanes that LLVM knew, twice; and a divisor that was a constant vector with a zero in it.
TEST_P(Conformance, KernelsThatMetFaultsOfLlvmMatchTheInterpreter) {
  for (const uint64_t seed : {10030910, 10096244, 10057246}) {
    const Subject kernel(seed, client().properties());
    EXPECT_EQ(difference(kernel.plan(), kernel.run(interpreter()), kernel.run(client())), "") << seed;
  }
}

TEST_P(Conformance, RandomKernelsMatchTheInterpreter) {
  if (GetParam() == "interpreter") GTEST_SKIP() << "the interpreter is the reference for random kernels";
  // Most of the compiler is common to all subjects, so each has seeds of its own.
  const uint64_t first =
      setting("ANYDEV_RANDOM_FIRST", 1000 * std::accumulate(GetParam().begin(), GetParam().end(), uint64_t{0}));
  const uint64_t end =
      first + setting("ANYDEV_RANDOM_COUNT", GetParam() == "ptxas" || GetParam() == "hiprtc" ? 30 : 300);
  int failures = 0;
  for (uint64_t seed = first; seed < end && failures < 5; ++seed) {
    // A crash or a hang cannot report its seed afterwards.
    if (std::getenv("ANYDEV_RANDOM_COUNT") != nullptr) std::cerr << "seed " << seed << '\n';
    const Subject kernel(seed, client().properties());
    const std::string problem = difference(kernel.plan(), kernel.run(interpreter()), kernel.run(client()));
    if (problem.empty()) continue;
    ADD_FAILURE() << fmt::format("ANYDEV_RANDOM_FIRST={} ANYDEV_RANDOM_COUNT=1, on {} blocks of {}: {}", seed,
                                 fmt::join(kernel.plan().blocks, " x "), fmt::join(kernel.plan().block, " x "),
                                 problem);
    if (++failures > 1) continue;
    std::cout << kernel.inspect(interpreter()).traced_ir << std::flush;
    EXPECT_NO_THROW(std::cout << kernel.inspect(client()).optimized_ir);
  }
}

}  // namespace
}  // namespace anydev::testing
