#include "harness/sides.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <filesystem>

#include <anydev/device.hpp>

#include "sides/channel.hpp"
#include "sides/paths.hpp"
#include "sides/stopwatch.hpp"

namespace bench {
namespace {

const std::string warm_caches = in_tree("peers/cache/warm");
const std::string cold_caches = in_tree("peers/cache/cold");

anydev::DeviceInfo host_cpu() { return anydev::describe(anydev::Device::cpu()); }

/// What anydev would use by itself: the affinity mask, a quota and ANYDEV_THREADS all count.
std::string thread_count() { return std::to_string(host_cpu().threads.value()); }

Side anydev_side(const Options& options) {
  return {"anydev", "", {{in_tree("bin/bench-side-anydev"), options.device.value_or("cpu")}}};
}

Side wgpu_side(std::string setting, const std::string& prefix) {
  utsname system{};
  uname(&system);
  const std::string driver = fmt::format("{}/share/vulkan/icd.d/lvp_icd.{}.json", prefix, system.machine);
  return {"wgpu",
          std::move(setting),
          {{in_tree("bin/bench-side-wgpu"), ""},
           {{"VK_DRIVER_FILES", driver},
            {"VK_LOADER_LAYERS_DISABLE", "~all~"},
            {"LD_LIBRARY_PATH", prefix + "/lib"},
            {"LP_NUM_THREADS", thread_count()}}},
          driver};
}

Command command_of(const Side& side, const std::string& caches) {
  if (!side.needs.empty() && !std::filesystem::exists(side.needs)) {
    throw std::runtime_error(fmt::format("not installed ({} is missing)", side.needs));
  }
  std::filesystem::create_directories(caches);
  Command command = side.command;
  for (const char* variable : {"ANYDEV_CACHE_DIR", "POCL_CACHE_DIR", "MESA_SHADER_CACHE_DIR"}) {
    command.environment[variable] = caches;
  }
  return command;
}

/// A side's process, with its job. It runs only while it is being asked something.
class Worker {
 public:
  Worker(const Command& command, const Job& job) : process_(command), channel_(process_.output(), process_.input()) {
    converse([&] { channel_.send(job); });
  }

  template <class Answer>
  Answer ask(Request request, const auto&... arguments) {
    Answer answer;
    process_.resume();
    converse([&] {
      try {
        channel_.send(request, arguments...);
      } catch (const Channel::Closed&) {  // NOLINT(bugprone-empty-catch): it may have said why before it went.
      }
      if (const auto failure = channel_.receive<std::string>(); !failure.empty()) throw std::runtime_error(failure);
      answer = channel_.receive<Answer>();
    });
    process_.pause();
    return answer;
  }

 private:
  void converse(const auto& exchange) {
    try {
      exchange();
    } catch (const Channel::Closed&) {
      process_.finish();  // Says how it ended.
      throw;
    }
  }

  Process process_;
  Channel channel_;
};

using SharedWorkload = std::shared_ptr<const Workload>;

Case on_each_side(std::string name, std::function<Workload()> make, std::vector<Side> (*peers)(),
                  std::function<Turn(const Side&, const SharedWorkload&, const Options&)> prepare) {
  return {std::move(name), [make = std::move(make), peers, prepare = std::move(prepare)](const Options& options) {
            const auto workload = std::make_shared<const Workload>(make());
            std::vector<Side> sides = peers();
            sides.insert(sides.begin(), anydev_side(options));
            std::vector<Entrant> entrants;
            entrants.reserve(sides.size());
            for (const Side& side : sides) {
              entrants.push_back({side.runtime, side.setting, [=] { return prepare(side, workload, options); }});
            }
            return entrants;
          }};
}

}  // namespace

std::vector<Side> pocl() {
  const auto with = [](std::string setting, const std::string& options, bool pinned) {
    const std::string vendors = in_tree("peers/pocl/etc/OpenCL/vendors");
    // Its libraries need their own, newer C++ library in place of the system's.
    return Side{"PoCL",
                std::move(setting),
                {{in_tree("bin/bench-side-opencl"), options},
                 {{"OCL_ICD_VENDORS", vendors},
                  {"LD_LIBRARY_PATH", in_tree("peers/pocl/lib")},
                  {"POCL_AFFINITY", pinned ? "1" : "0"},
                  {"POCL_CPU_MAX_CU_COUNT", thread_count()}}},
                vendors};
  };
  return {with("default", "", false), with("tuned", "-cl-fast-relaxed-math", true)};
}

std::vector<Side> pocl_and_wgpu() {
  std::vector<Side> sides = pocl();
  sides.push_back(wgpu_side("Mesa 26", in_tree("peers/lavapipe")));
  // By itself it stops at 256 bits.
  if (std::ranges::count(host_cpu().instruction_sets, "avx512") != 0) {
    sides.back().command.environment["LP_NATIVE_VECTOR_WIDTH"] = "512";
  }
  // An older Mesa is much the faster on some kernels.
  sides.push_back(wgpu_side("OS Mesa", "/usr"));
  return sides;
}

Case running(std::string name, std::function<Workload()> make, std::vector<Side> (*peers)(), Pace pace) {
  const auto prepare = [pace](const Side& side, const SharedWorkload& workload, const Options& options) -> Turn {
    const auto worker = std::make_shared<Worker>(command_of(side, warm_caches), workload->job);
    if (options.listing) fmt::print("{}", worker->ask<std::string>(Request::listing));
    workload->verify(worker->ask<Bytes>(Request::result));
    return [worker, pace] { return worker->ask<std::vector<double>>(Request::samples, pace); };
  };
  return on_each_side(std::move(name), std::move(make), peers, prepare);
}

Case starting_cold(std::string name, std::function<Workload()> make, std::vector<Side> (*peers)()) {
  const auto prepare = [](const Side& side, const SharedWorkload& workload, const Options&) {
    Turn turn = [side, workload] {
      std::filesystem::remove_all(cold_caches);
      const Command command = command_of(side, cold_caches);
      const Stopwatch stopwatch;
      Worker worker(command, workload->job);
      const auto result = worker.ask<Bytes>(Request::result);
      const double seconds = stopwatch.seconds();
      workload->verify(result);
      return std::vector{seconds};
    };
    turn();  // Brings its libraries into memory: only the kernel cache is meant to be cold.
    return turn;
  };
  return on_each_side(std::move(name), std::move(make), peers, prepare);
}

}  // namespace bench
