#include "sides/serve.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <iterator>
#include <thread>

#include "sides/channel.hpp"
#include "sides/cuda_clock.hpp"
#include "sides/paths.hpp"
#include "sides/stopwatch.hpp"

namespace bench {
namespace {

/// The seconds that all the runs took.
double time_runs(Runner& runner, Pace pace) {
  const auto launch_all = [&] {
    for (std::uint32_t run = 0; run < pace.runs_per_sample; ++run) {
      runner.launch();
      if (pace.clock == Clock::host) runner.wait();
    }
  };
  double seconds = 0;
  if (pace.clock == Clock::device) {
    runner.launch();  // Keeps the device busy while the first timed run is queued.
    seconds = seconds_on_cuda_stream(runner.cuda_stream(), launch_all);
  } else {
    const Stopwatch stopwatch;
    launch_all();
    seconds = stopwatch.seconds();
  }
  runner.wait();
  return seconds;
}

std::vector<double> take_samples(Runner& runner, Pace pace) {
  std::vector<double> samples;
  for (const Stopwatch turn; samples.empty() || turn.seconds() * 1e3 < pace.turn_ms;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(pace.pause_ms));
    samples.push_back(time_runs(runner, pace) / pace.runs_per_sample);
  }
  return samples;
}

[[noreturn]] void serve(const Channel& harness, const std::string& setting) {
  const std::string no_failure;
  std::unique_ptr<Runner> runner;
  while (true) {
    const auto request = harness.receive<Request>();
    if (request != Request::job && !runner) throw std::runtime_error("the first request must be a job");
    switch (request) {
      case Request::job: runner = prepare(harness.receive<Job>(), setting); break;
      case Request::operation: runner->choose(harness.receive<Step>()); break;
      case Request::result: {
        Bytes result(harness.receive<std::size_t>());
        runner->launch();
        runner->wait();
        runner->read_result(result);
        harness.send(no_failure, result);
        break;
      }
      case Request::samples: harness.send(no_failure, take_samples(*runner, harness.receive<Pace>())); break;
      case Request::listing: harness.send(no_failure, runner->listing()); break;
    }
  }
}

}  // namespace

std::string read_program(const std::string& name) {
  const std::string path = in_tree("programs/" + name);
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace bench

int main(int count, char** arguments) try {
  if (count != 2) {
    std::fputs("This program is started by anydev-bench.\n", stderr);
    return 2;
  }
  // A side that is paused would never see its input close.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // What a runtime prints must not land among the replies.
  const int descriptor = dup(STDOUT_FILENO);
  std::FILE* replies = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
  if (replies == nullptr) return 1;
  const bench::Channel harness(stdin, replies);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  try {
    bench::serve(harness, arguments[1]);
  } catch (const std::exception& failure) {
    harness.send(std::string(failure.what()));
  }
  return 1;
} catch (const std::exception&) {
  return 1;  // The harness has gone, so there is nobody to tell.
}
