// Each call that discovery makes to a driver fails in turn, and so does opening a file.

#include <sys/resource.h>

#include <algorithm>
#include <iostream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "discovery/leaks.hpp"
#include "simulator/fixture.hpp"
#include "under_caps.hpp"

namespace anydev {
namespace {

template <class Figure>
bool is_true_or_unknown(const Figure& figure, const Figure& truth) {
  return figure == truth || figure == Figure{};
}

void expect_sound(const DeviceInfo& card, const DeviceInfo& truth, bool is_explained) {
  EXPECT_EQ(card.device_class, truth.device_class);
  EXPECT_PRED2(is_true_or_unknown<std::string>, card.architecture, truth.architecture);
  EXPECT_PRED2(is_true_or_unknown<std::string>, card.uuid, truth.uuid);
  EXPECT_TRUE(is_true_or_unknown(card.gflops, truth.gflops));
  EXPECT_TRUE(is_true_or_unknown(card.memory.total, truth.memory.total));
  EXPECT_TRUE(is_true_or_unknown(card.memory.free, truth.memory.free));
  const Route& route = card.routes.front();
  const Route& true_route = truth.routes.front();
  EXPECT_EQ(route.dtypes, true_route.dtypes);
  for (const auto limit : {&Features::block_size, &Features::shared_memory, &Features::buffer_size}) {
    EXPECT_TRUE(is_true_or_unknown(route.features.*limit, true_route.features.*limit));
  }
  if (is_explained) return;

  // These have no value for "unknown", or decide which card a name or a lease means.
  EXPECT_EQ(route.device, true_route.device);
  EXPECT_EQ(card.pci, truth.pci);
  EXPECT_EQ(card.memory, truth.memory);
  EXPECT_EQ(card.processes, truth.processes);
  EXPECT_EQ(card.unavailable, truth.unavailable);
  EXPECT_GE(card.has_unseen_user, truth.has_unseen_user);
}

// Cards are told apart by name.
void expect_sound(const Inventory& inventory, const Inventory& truth) {
  const auto is_news = [&](const Problem& problem) {
    return problem.blocks_gpu && !problem.detail.empty() && !std::ranges::contains(truth.problems, problem);
  };
  const bool has_problem = std::ranges::any_of(inventory.problems, is_news);
  for (const DeviceInfo& true_card : truth.devices) {
    SCOPED_TRACE(true_card.name);
    const auto card = std::ranges::find(inventory.devices, true_card.name, &DeviceInfo::name);
    if (card == inventory.devices.end()) {
      EXPECT_TRUE(has_problem) << "it is gone without a word";
    } else {
      expect_sound(*card, true_card, inventory.notes != truth.notes);
    }
  }
}

struct Faults : OnMachine {
  void fail_each_call(int least_calls) {
    machine.set("fail", "none");
    const Inventory truth = discover();
    ASSERT_EQ(faults(truth), std::vector<Problem>());
    const std::vector<std::string> calls = machine.recorded("call ");
    ASSERT_GE(std::ssize(calls), least_calls);
    const int descriptors = open_descriptors();

    for (const char* how : {"error", "crash"}) {
      machine.set("fail.by", how);
      for (const std::string& call : calls) {
        SCOPED_TRACE(call + ", by " + how);
        machine.set("fail", call);
        machine.remove("/calls");
        const Inventory inventory = discover();
        ASSERT_TRUE(std::ranges::contains(machine.recorded("call "), call));
        expect_sound(inventory, truth);
        EXPECT_EQ(open_descriptors(), descriptors);
        EXPECT_FALSE(has_children());
      }
    }
    std::cout << calls.size() << " calls failed in turn, in two ways\n";
  }
};

}  // namespace

TEST_F(Faults, EachCallToCudaAndNvml) {
  machine.add(nvidia({{"apis", "cuda"}, {"name", "held"}, {"compute_mode", "3"}, {"owners", "4000000"}}));
  machine.add(nvidia({{"apis", "cuda"}, {"name", "slice"}, {"slice", std::string(32, 'b')}, {"used", "0.5"}}));
  machine.add(nvidia({{"apis", "cuda"}, {"name", "Orin"}, {"class", "integrated"}, {"capability", "87"}}));
  fail_each_call(60);
}

TEST_F(Faults, EachCallToHip) {
  machine.add(amd({{"apis", "hip"}}));
  machine.add(amd({{"apis", "hip"}, {"name", "APU"}, {"class", "integrated"}, {"gfx", "gfx942"}}));
  fail_each_call(20);
}

TEST_F(Faults, EachCallToWgpuAndVulkan) {
  machine.add(intel({{"name", "Arc"}, {"class", "discrete"}, {"total", "8"}, {"free", "7"}, {"budget", "1"}}));
  machine.add(intel());
  fail_each_call(12);
}

TEST_F(Faults, EachCallToWgpuOnGl) {
  machine.add(intel({{"apis", "gl"}}));
  fail_each_call(4);
}

TEST_F(Faults, ACardWithMoreProcessesThanCanBeListedIsInUse) {
  machine.add(nvidia({{"owners", base::join(std::vector<std::string>(1025, "4000000"), " ")}}));
  EXPECT_TRUE(select().info.has_unseen_user);
}

TEST_F(Faults, WithFewDescriptorsLeftTheInventoryIsTrueOrSaysWhyNot) {
  if (is_sanitized) GTEST_SKIP() << "a sanitizer needs descriptors of its own";
  machine.add(nvidia({{"apis", "cuda"}}));
  machine.add(amd({{"apis", "hip"}}));
  machine.add(intel());
  const Inventory truth = discover();
  for (std::size_t left = 0; left < 10; ++left) {
    SCOPED_TRACE(left);
    in_a_child([&] {
      const rlimit few{64, 64};
      ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &few), 0);
      std::vector<base::Descriptor> taken;
      while (taken.emplace_back(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0))) {
      }
      taken.resize(taken.size() - 1 - left);
      const int descriptors = open_descriptors();
      const Inventory inventory = discover();
      EXPECT_EQ(open_descriptors(), descriptors);
      EXPECT_FALSE(has_children());
      if (left > 0) return expect_sound(inventory, truth);

      EXPECT_PRED2(has, select("cpu").notes.at(0), "no file opens (Too many open files)");
      EXPECT_TRUE(says(error_of([&] { holders(truth.devices.front()); }), Reason::out_of_memory, "ulimit -n"));
    });
  }
}

}  // namespace anydev
