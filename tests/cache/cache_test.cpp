#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <set>

#include <anydev/anydev.hpp>

#include "base/files.hpp"
#include "base/text.hpp"
#include "client/kernel_cache.hpp"
#include "client/state.hpp"
#include "lang/tracer.hpp"
#include "runtime/cpu/backend.hpp"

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
    set_log_callback([this](std::string_view message) { compilations += message.starts_with("compiling") ? 1 : 0; });
  }

  void TearDown() override {
    set_log_callback({});
    fs::remove_all(folder.parent_path());
    factor = 3;
  }

  /// As a new process would: with a client that has compiled nothing.
  static bool runs_right() {
    const Client client =
        detail::make_client(Device::cpu(), runtime::cpu::open("cpu", runtime::cpu::default_machine(), 1));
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
  const auto llvm_is_loaded = [] { return base::has_text(base::read_text("/proc/self/maps"), "libanydev_llvm"); };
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
