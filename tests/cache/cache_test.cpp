#include <gmock/gmock.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <set>

#include <anydev/anydev.hpp>

#include "base/files.hpp"
#include "base/text.hpp"
#include "client/kernel_cache.hpp"
#include "client/scenarios.hpp"
#include "client/state.hpp"
#include "lang/tracer.hpp"
#include "runtime/cpu/backend.hpp"
#include "under_caps.hpp"

namespace anydev {
namespace {

namespace fs = std::filesystem;
namespace k = lang;
using detail::KernelCache;

/// Stands for a helper function that is edited between runs.
int factor = 3;

void scale(k::InOut<int> x) { x[k::thread_rank()] *= factor; }

class Cache : public ::testing::Test {
 protected:
  void SetUp() override {
    folder = fs::path(::testing::TempDir()) / ("anydev-cache-" + std::to_string(getpid())) / "a folder";
    setenv("ANYDEV_CACHE_DIR", folder.c_str(), 1);
    set_log_callback([this](std::string_view message) {
      compilations += message.starts_with("preparing") && !message.ends_with("from the cache") ? 1 : 0;
    });
  }

  void TearDown() override {
    set_log_callback({});
    fs::remove_all(folder.parent_path());
    factor = 3;
  }

  /// As a new process would: with a client that has compiled nothing.
  static bool runs_right() { return runs_right_on(runtime::cpu::default_target()); }

  static bool runs_right_on(codegen::Target target) {
    const Client client = detail::make_client(Device::cpu(), runtime::cpu::open("cpu", target, 1));
    const auto x = client.upload(std::vector{1, 2});
    client.launch(Kernel{"scale", scale}, {.blocks = 1, .block = 2}, x);
    return client.download(x) == std::vector{factor, 2 * factor};
  }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) found.push_back(entry.path());
    }
    return found;
  }

  static pid_t in_child(auto succeeds) {
    const pid_t child = fork();
    if (child == 0) _exit(succeeds() ? 0 : 1);
    return child;
  }

  static bool succeeded(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
  }

  /// Stores in a child, and calls `interfere` with it while it is stopped before or after one of its system calls, of
  /// which there are two steps each. False if it had finished by then.
  bool store_until(int step, const std::string& code, const std::function<void(pid_t)>& interfere) const {
    const pid_t child = in_child([&] {
      std::signal(SIGXFSZ, SIG_IGN);
      if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0 || std::raise(SIGSTOP) != 0) return false;
      KernelCache(folder).store("a1", code);
      return true;
    });
    int status = 0;
    for (int done = 0; waitpid(child, &status, 0) == child && WIFSTOPPED(status); ++done) {
      if (done == step) {
        interfere(child);
        ptrace(PTRACE_DETACH, child, nullptr, nullptr);
        waitpid(child, &status, 0);
        return true;
      }
      ptrace(PTRACE_SYSCALL, child, nullptr, nullptr);
    }
    return false;
  }

  void interfere_at_each_step(const char* kind, const std::function<void(pid_t)>& interfere) const {
    const KernelCache cache(folder);
    cache.store("a1", "old");
    int step = 0;
    for (const std::string code(10'000, 'x'); store_until(step, code, interfere); ++step) {
      EXPECT_THAT(cache.find("a1"), ::testing::Optional(::testing::AnyOf("old", code))) << step;
      cache.store("a1", "old");
      EXPECT_EQ(cache.find("a1"), "old") << step;
    }
    if (step == 0) GTEST_SKIP() << "this system does not let a process trace its child";
    scenarios::report_faults(kind, step);
  }

  fs::path folder;
  int compilations = 0;
};

TEST_F(Cache, ASecondRunCompilesNothingUntilAHelperChanges) {
  EXPECT_TRUE(runs_right());
  EXPECT_TRUE(runs_right());
  EXPECT_EQ(compilations, 1);
  factor = 5;
  EXPECT_TRUE(runs_right());
  EXPECT_EQ(compilations, 2);
}

TEST_F(Cache, AWarmStartDoesNotLoadLlvm) {
  const auto llvm_is_loaded = [] { return base::read_text("/proc/self/maps").contains("libanydev_llvm"); };
  if (llvm_is_loaded()) GTEST_SKIP() << "an earlier test in this process has loaded LLVM; run this one alone";
  EXPECT_TRUE(succeeded(in_child([&] { return runs_right() && llvm_is_loaded(); })));
  EXPECT_TRUE(runs_right());
  EXPECT_FALSE(llvm_is_loaded());
}

TEST_F(Cache, TheKeyCoversAllThatCodeDependsOn) {
  const auto key = [](KernelOptions options, std::uint32_t block, const char* target, const char* generator,
                      const char* name = "scale") {
    return KernelCache::key(lang::trace(Kernel{name, scale, options}.definition(), nullptr, {.block = {block, 1, 1}}),
                            target, generator);
  };
  const std::set<std::string> keys{key({}, 2, "sm_90", "one"),
                                   key({}, 4, "sm_90", "one"),
                                   key({}, 2, "sm_80", "one"),
                                   key({}, 2, "sm_90", "two"),
                                   key({.checked = false}, 2, "sm_90", "one"),
                                   key({.floats = FloatMode::strict}, 2, "sm_90", "one")};
  EXPECT_EQ(keys.size(), 6);
  EXPECT_TRUE(keys.contains(key({}, 2, "sm_90", "one", "../renamed")));
}

TEST_F(Cache, CpusThatAreTunedApartShareNoCode) {
  const codegen::Machine machine = runtime::cpu::default_target().machine;
  for (const bool slow_addition : {false, true, false})
    EXPECT_TRUE(runs_right_on({.machine = machine, .slow_addition = slow_addition}));
  EXPECT_EQ(compilations, 2);
}

TEST_F(Cache, ADamagedEntryIsReplaced) {
  ASSERT_TRUE(runs_right());
  const fs::path entry = entries().at(0);
  const std::uintmax_t size = fs::file_size(entry);
  for (const std::uintmax_t at : {std::uintmax_t{0}, std::uintmax_t{40}, size / 2, size - 1}) {
    const int before = compilations;
    fs::resize_file(entry, at);
    EXPECT_TRUE(runs_right());
    std::fstream file(entry, std::ios::in | std::ios::out | std::ios::binary);
    const int byte = file.seekg(static_cast<std::streamoff>(at)).get();
    file.seekp(static_cast<std::streamoff>(at)).put(static_cast<char>(byte ^ 1)).flush();
    EXPECT_TRUE(runs_right());
    EXPECT_TRUE(runs_right());
    EXPECT_EQ(compilations, before + 2) << "damage at " << at;
  }
}

TEST_F(Cache, AnEntryUnderAnotherKeyIsRefused) {
  const KernelCache cache(folder);
  cache.store("a1", "first");
  fs::copy_file(entries().at(0), entries().at(0).replace_filename("a2"));
  EXPECT_EQ(cache.find("a1"), "first");
  EXPECT_EQ(cache.find("a2"), std::nullopt);
}

TEST_F(Cache, WhatOthersCouldHaveWrittenIsNotRun) {
  ASSERT_TRUE(runs_right());
  const fs::path entry = entries().at(0);
  for (const fs::path& path : {entry, entry.parent_path()}) {
    EXPECT_EQ(fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all), fs::perms::none);
    const int before = compilations;
    fs::permissions(path, fs::perms::others_write, fs::perm_options::add);
    EXPECT_TRUE(runs_right());
    EXPECT_EQ(compilations, before + 1) << path;
  }
}

TEST_F(Cache, AnotherUsersFolderIsNotUsed) {
  ASSERT_TRUE(runs_right());
  if (chown(entries().at(0).parent_path().c_str(), geteuid() + 1, -1) != 0)
    GTEST_SKIP() << "giving a folder away needs root";
  EXPECT_TRUE(runs_right());
  EXPECT_EQ(compilations, 2);
}

TEST_F(Cache, AFolderThatCannotBeWrittenCostsOnlyTime) {
  EXPECT_TRUE(succeeded(in_child([] {
    const rlimit full{100, 100};
    return setrlimit(RLIMIT_FSIZE, &full) == 0 && runs_right();
  })));
  EXPECT_THAT(entries(), ::testing::IsEmpty());
  for (const char* path : {"/dev/null/cache", "/proc/anydev"}) {
    setenv("ANYDEV_CACHE_DIR", path, 1);
    EXPECT_TRUE(runs_right()) << path;
  }
}

TEST_F(Cache, AWriterMayBeKilledAtEachStep) {
  interfere_at_each_step("writers killed", [](pid_t writer) { kill(writer, SIGKILL); });
  if (IsSkipped()) return;
  ASSERT_GT(entries().size(), 1) << "a new draft may still have its writer";
  for (const fs::path& file : entries()) fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  KernelCache(folder).store("a2", "new");
  EXPECT_EQ(entries().size(), 2) << "old drafts are left";
}

TEST_F(Cache, TheDiskMayFillAtEachStep) {
  interfere_at_each_step("disks filled", [](pid_t writer) {
    const rlimit full{100, 100};
    EXPECT_EQ(prlimit(writer, RLIMIT_FSIZE, &full, nullptr), 0);
  });
  EXPECT_EQ(entries().size(), 1);
}

TEST_F(Cache, AnEntryThatIsTooLargeIsNotKeptAndCostsNoOther) {
  under_caps([&] {
    const KernelCache cache(folder);
    cache.store("a1", "small");
    cache.store("a2", std::string(16 << 20, 'x'));
    EXPECT_EQ(cache.find("a1"), "small");
    EXPECT_EQ(entries().size(), 1);
  });
}

TEST_F(Cache, WhateverIsInAnEntrysPlaceOrItsFoldersIsNeitherRunNorOverwritten) {
  ASSERT_TRUE(runs_right());
  const fs::path entry = entries().at(0);
  // A good entry, which would count as a hit, stands for the user's file and for the other's code.
  const fs::path outside = folder.parent_path() / "outside";
  const fs::path bait = outside / entry.filename();
  fs::create_directory(outside);
  fs::permissions(outside, fs::perms::owner_all);
  fs::copy_file(entry, bait);
  fs::last_write_time(bait, fs::last_write_time(bait) - std::chrono::hours(1));
  const auto written = fs::last_write_time(bait);

  const std::vector<std::function<void(const fs::path&)>> plants{
      [&](const fs::path& path) { fs::create_symlink(path == entry ? bait : outside, path); },
      [](const fs::path& path) { fs::create_symlink(path, path); },
      [](const fs::path& path) { fs::create_symlink("/dev/zero", path); },
      [](const fs::path& path) { ASSERT_EQ(mkfifo(path.c_str(), S_IRWXU), 0); },
      [](const fs::path& path) { fs::create_directory(path); },
      [](const fs::path& path) {
        std::ofstream(path).close();
        fs::permissions(path, fs::perms::owner_all);
        fs::resize_file(path, std::uintmax_t{4} << 30U);
      },
      [&](const fs::path& path) {
        fs::permissions(bait, fs::perms::others_write, fs::perm_options::add);
        fs::create_hard_link(bait, path);
      }};
  for (const auto& plant : plants) {
    for (const fs::path& place : {entry, entry.parent_path(), folder}) {
      SCOPED_TRACE(place.string() + ", plant " + std::to_string(&plant - plants.data()));
      fs::remove_all(folder);
      fs::create_directories(entry.parent_path());
      fs::permissions(entry.parent_path(), fs::perms::owner_all);
      fs::remove_all(place);
      plant(place);
      under_caps([&] {
        alarm(60);
        EXPECT_TRUE(runs_right());
        EXPECT_EQ(compilations, 2);
      });
      EXPECT_EQ(fs::last_write_time(bait), written);
    }
  }
}

TEST_F(Cache, AnotherUsersEntryIsNotRunAndTheirParentFolderDoesNoHarm) {
  ASSERT_TRUE(runs_right());
  if (chown(entries().at(0).c_str(), geteuid() + 1, -1) != 0) GTEST_SKIP() << "giving a file away needs root";
  ASSERT_EQ(chown(folder.c_str(), geteuid() + 1, -1), 0);
  fs::permissions(folder, fs::perms::all);
  for (int run = 0; run < 2; ++run) EXPECT_TRUE(runs_right());
  EXPECT_EQ(compilations, 2);
}

TEST_F(Cache, ManyProcessesWriteAtOnce) {
  std::vector<pid_t> children(12);
  for (pid_t& child : children) child = in_child([] { return runs_right(); });
  for (const pid_t child : children) EXPECT_TRUE(succeeded(child));
  EXPECT_EQ(entries().size(), 1);
  EXPECT_TRUE(runs_right());
  EXPECT_EQ(compilations, 0);
}

TEST_F(Cache, TheEntriesUsedLongestAgoMakeRoom) {
  // Room for three in each of the sixteen shards.
  const KernelCache cache(folder, std::uint64_t{16} * 3 * 70'000);
  const std::string code(60'000, 'x');
  for (const char* key : {"a1", "a2", "a3"}) cache.store(key, code);
  std::ofstream(folder / "notes.txt") << "the user's own";
  for (const fs::path& entry : entries())
    fs::last_write_time(entry, fs::last_write_time(entry) - std::chrono::hours(entry.filename() == "a3" ? 1 : 2));
  ASSERT_TRUE(cache.find("a1"));
  cache.store("a4", code);
  EXPECT_TRUE(cache.find("a1") && cache.find("a3") && cache.find("a4"));
  EXPECT_FALSE(cache.find("a2"));
  EXPECT_TRUE(fs::exists(folder / "notes.txt"));
}

}  // namespace
}  // namespace anydev
