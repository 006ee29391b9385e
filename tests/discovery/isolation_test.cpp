// What listing must not do to its caller, whatever the drivers and the caller do.

#include <unistd.h>

#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include "discovery/leaks.hpp"
#include "in_a_child.hpp"
#include "selection/select.hpp"
#include "simulator/fixture.hpp"

namespace anydev {
namespace {

std::vector<std::string> environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

Placement open_anything(const Request& request) {
  return selection::select_and_open(request, [](const Placement&) {});
}

struct Isolation : OnMachine {
  Isolation() {
    machine.add(nvidia({{"apis", "cuda vulkan gl"}}));
    machine.add(amd({{"multiprocessors", "1"}}));
  }

  static constexpr const char* all_routes = "cuda:0 vulkan:0 gl:0 | hip:0 vulkan:1 | cpu";
};

using Laziness = OnMachine;

}  // namespace

TEST_F(Isolation, ADriverThatCrashesOrHangsCostsOnlyItsOwnDevices) {
  const std::map<std::string, std::pair<Reason, const char*>> outcomes{
      {"crash", {Reason::probe_crashed, "signal 11"}},
      {"exit", {Reason::probe_crashed, "status 0"}},
      {"scribble", {Reason::probe_crashed, "cannot be read"}},
      {"flood", {Reason::probe_crashed, "wrote over 4.0 MiB"}},
      {"hang", {Reason::probe_timed_out, "2 s"}},
  };
  machine.set_variable("ANYDEV_PROBE_TIMEOUT", "2");
  for (const auto& [fault, expected] : outcomes) {
    machine.set("cuda.fault", fault);
    const simulated::Run run = machine.run("list --json");
    const Inventory inventory = parse_inventory(run.out);
    EXPECT_EQ(routes(inventory), "hip:0 vulkan:1 | vulkan:0 gl:0 | cpu");
    EXPECT_TRUE(says(*explain("cuda", inventory).error, expected.first, expected.second));
  }
}

TEST_F(Isolation, OneThatHangsIsKilled) {
  machine.set("hip.fault", "hang");
  machine.set_variable("ANYDEV_PROBE_TIMEOUT", "0.2");
  EXPECT_EQ(refusal("hip").reason(), Reason::probe_timed_out);
  EXPECT_FALSE(has_children());
}

TEST_F(Isolation, ADriversChatterGoesNowhere) {
  machine.set("cuda.fault", "print");
  const simulated::Run run = machine.run("list --json");
  EXPECT_EQ(routes(parse_inventory(run.out)), all_routes);
  EXPECT_EQ(run.err, "");
}

TEST_F(Isolation, RubbishFromADriverIsAnErrorOrStaysText) {
  machine.add(nvidia({{"name", "\x1b[2J\xff" + std::string(400, 'x')}, {"total", "0"}, {"apis", "cuda"}}));
  machine.add(nvidia({{"capability", "-70"}, {"apis", "cuda"}}));
  EXPECT_TRUE(select("cuda:1").info.name.starts_with("\\x1b[2J\\xffxxx"));
  EXPECT_EQ(select("cuda:1").info.memory, Memory{});
  EXPECT_TRUE(says(refusal("cuda:2"), Reason::driver_error, "capability"));
  for (const char* count : {"-5", "2000000000"}) {
    machine.set("cuda.count", count);
    EXPECT_TRUE(says(refusal("cuda"), Reason::driver_error, count));
  }
}

TEST_F(Isolation, DriversAreAskedSideBySide) {
  machine.set("cuda.waits_for", "gl");
  machine.set("gl.waits_for", "hip");
  machine.set("hip.waits_for", "vulkan");
  machine.set("vulkan.waits_for", "cuda");
  EXPECT_EQ(routes(), all_routes);
}

TEST_F(Isolation, TheOrderInWhichTheyAnswerNeverMatters) {
  machine.add(intel());
  machine.add(apple());
  const std::string expected = to_json(discover());
  std::vector<const char*> drivers{"cuda", "hip", "metal", "vulkan", "gl"};
  std::mt19937 random(4);
  for (int round = 0; round < 12; ++round) {
    std::shuffle(drivers.begin(), drivers.end(), random);
    for (std::size_t at = 0; at < drivers.size(); ++at) {
      machine.set(drivers[at] + std::string(".delay"), std::to_string(15 * at));
    }
    ASSERT_EQ(to_json(discover()), expected);
    ASSERT_EQ(select().device.to_string(), "cuda:0");
  }
}

TEST_F(Isolation, ListingLoadsNothingIntoTheCallerWhoseChildCanThenOpen) {
  const auto before = environment();
  EXPECT_EQ(routes(), all_routes);
  EXPECT_EQ(Device::cuda(), select().device);
  EXPECT_EQ(machine.calls("load", getpid()), 0);
  EXPECT_EQ(environment(), before);
  in_a_child([&] {
    EXPECT_EQ(open_anything("cuda").device.to_string(), "cuda:0");
    EXPECT_EQ(machine.calls("start cuda", getpid()), 1);
    in_a_child([] { EXPECT_EQ(error_of([] { open_anything("cuda"); }).reason(), Reason::forked_after_init); });
  });
}

TEST_F(Isolation, ListingEightCardsMakesNoContext) {
  for (int card = 1; card < 8; ++card) machine.add(nvidia());
  EXPECT_EQ(describe(Device::cuda(7)).name, "Tesla T4");
  EXPECT_EQ(machine.calls("unsimulated"), 0) << "the simulated driver answers only calls that need no context";
}

TEST_F(Isolation, AHostThatIgnoresSigchldAndClosedItsStreamsCanList) {
  machine.set("hip.fault", "crash");
  in_a_child([] {
    std::signal(SIGCHLD, SIG_IGN);
    const int out = dup(1);
    if (out < 0) FAIL();
    for (const int stream : {0, 1, 2}) close(stream);
    const int before = open_descriptors();
    const Inventory inventory = discover();
    const int after = open_descriptors();
    dup2(out, 1);
    EXPECT_EQ(routes(inventory), "cuda:0 vulkan:0 gl:0 | vulkan:1 | cpu");
    EXPECT_EQ(faults(inventory).at(0).reason, Reason::probe_crashed);
    EXPECT_EQ(after, before);
    EXPECT_FALSE(has_children());
  });
}

TEST_F(Isolation, ManyThreadsCanListAtOnce) {
  const int before = open_descriptors();
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      EXPECT_EQ(routes(), all_routes);
      EXPECT_EQ(Device::refresh(), Device::cuda());
    });
  }
  threads.clear();
  EXPECT_EQ(open_descriptors(), before);
  EXPECT_FALSE(has_children());
}

TEST_F(Isolation, AChildForkedWhileAnotherThreadAsksForTheBestDeviceCanAskToo) {
  machine.set_variable("ANYDEV_DEVICE", "cuda");
  machine.set("cuda.waits_for", "the parent");
  const std::jthread asker([] { EXPECT_TRUE(Device::refresh().is_cuda()); });
  while (machine.calls("start cuda") == 0) std::this_thread::yield();
  in_a_child([&] {
    alarm(20);
    machine.set_variable("ANYDEV_DEVICE", "cpu");
    EXPECT_TRUE(Device::best().is_cpu());
  });
  std::ofstream(machine.path("/calls"), std::ios::app) << "0 start the parent\n";
}

TEST_F(Isolation, IfNoHelperCanStartTheDriversAreAskedInProcessAndTheReportSaysSo) {
  machine.write("/no-new-processes", "");
  in_a_child([] {
    const Inventory inventory = discover();
    EXPECT_EQ(routes(inventory), all_routes);
    ASSERT_EQ(inventory.notes.size(), 1U);
    EXPECT_PRED2(has, inventory.notes[0], "asked in this process");
  });
}

TEST_F(Isolation, OpeningMovesOnFromADeviceThatFails) {
  in_a_child([] {
    std::string tried;
    const Placement placement = selection::select_and_open("auto", [&](const Placement& candidate) {
      tried += candidate.device.to_string() + " ";
      if (candidate.device.is_cuda()) throw Error(Reason::busy, "it is held");
      if (!candidate.device.is_cpu()) throw Error(Reason::driver_error, "it does not open");
    });
    EXPECT_EQ(tried, "cuda:0 hip:0 vulkan:1 cpu ");
    EXPECT_TRUE(placement.degraded());
    EXPECT_EQ(placement.skipped.at(0).detail, "it is held");

    const auto refuse = [](const Placement&) { throw Error(Reason::out_of_memory, "no room"); };
    EXPECT_TRUE(says(error_of([&] { selection::select_and_open("cuda,cpu", refuse); }), Reason::out_of_memory, "room"));
  });
}

TEST_F(Laziness, TheCpuNeedsNoLibraryAndNoProcess) {
  machine.add(nvidia());
  for (const char* text : {"cpu", "cpu,gpu"}) EXPECT_TRUE(select(text).device.is_cpu());
  EXPECT_EQ(describe(Device::cpu()).threads, 8U);
  EXPECT_EQ(machine.calls(""), 0);
}

TEST_F(Laziness, AutoStartsNothingWhenNothingSuggestsAGpu) {
  machine.add(llvmpipe());
  EXPECT_TRUE(select().device.is_cpu());
  EXPECT_EQ(machine.calls(""), 0);
  machine.write("/dev/dri/renderD128", "");
  EXPECT_TRUE(select().device.is_cpu());
  EXPECT_EQ(machine.calls("start vulkan"), 1);
}

TEST_F(Laziness, OnlyRuntimesThatCanChangeTheAnswerAreAsked) {
  machine.add(nvidia());
  machine.add(amd());
  select("cuda:0,hip");
  EXPECT_EQ(machine.calls("spawn"), 1);
  select("auto");
  EXPECT_EQ(machine.calls("spawn hip"), 1);
  EXPECT_EQ(machine.calls("spawn vulkan"), 0);
}

TEST_F(Laziness, ARankNeedsWgpuOnlyIfSomeCardIsUnaccountedFor) {
  machine.add(nvidia());
  machine.add(nvidia());
  machine.set_variable("LOCAL_RANK", "2");
  EXPECT_EQ(select().device.to_string(), "cuda:0");
  EXPECT_EQ(machine.calls("spawn vulkan"), 0);
  machine.add(intel({{"class", "discrete"}, {"total", "8"}}));
  EXPECT_EQ(choice("auto"), "vulkan:2");
}

TEST_F(Laziness, OpeningAnNvidiaCardStartsCudaOnceAndNothingElse) {
  machine.add(nvidia());
  machine.install("hip", "/usr/lib/libamdhip64.so.6");
  in_a_child([] { EXPECT_EQ(open_anything("auto").device.to_string(), "cuda:0"); });
  EXPECT_EQ(machine.calls("load"), 1);
  EXPECT_EQ(machine.calls("spawn"), 0);
}

}  // namespace anydev
