// The lock folder, which users and cleaners share.

#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>

#include <array>
#include <csignal>

#include "leases/fixture.hpp"
#include "under_caps.hpp"

namespace anydev {
namespace {

namespace fs = std::filesystem;

struct LockDir : Leasing {
  LockDir() { add_cards(2); }

  fs::path only_note() const { return *fs::directory_iterator(machine.path("/dev/shm")); }

  static void become_user(uid_t id) {
    if (setgroups(0, nullptr) != 0 || setgid(id) != 0 || setuid(id) != 0) throw std::runtime_error("no other user");
    if (access(ANYDEV_COMMAND, X_OK) != 0) throw std::runtime_error("no other user");
    umask(077);
  }
};

}  // namespace

TEST_F(LockDir, TwoUsersExcludeAndSeeEachOther) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can act as two users";
  fs::permissions(machine.path(""), fs::perms::all);
  machine.set_variable("ANYDEV_LOCK_DIR", machine.path("/made/by the first"));
  const auto hold_as = [](uid_t id) {
    return [id] {
      become_user(id);
      const Lease held = lease("cuda:0", {.label = "job"});
      say_and_stay(name_of(held));
    };
  };

  Job first(hold_as(60001));
  const std::string got = first.line();
  if (got == "no other user") GTEST_SKIP() << "no other user can be had here, or can read the build folder";
  ASSERT_EQ(got, "cuda:0");
  EXPECT_PRED2(has, Job(hold_as(60002)).line(), "leased to " + process(first.id()) + " (60001: job)");
  first.kill(SIGKILL);
  const Job second(hold_as(60002));
  EXPECT_EQ(second.line(), "cuda:0") << "in spite of a note that it cannot remove";
  EXPECT_PRED2(has, Job(hold_as(60001)).line(), "(60002: job)");
}

TEST_F(LockDir, ALeaseOutlastsACleaner) {
  const Lease held = lease();
  fs::remove(only_note());
  EXPECT_TRUE(says(denial("cuda:0"), Reason::busy, "leased to " + process() + ";"));
}

TEST_F(LockDir, WhatLiesInPlaceOfANoteIsNeitherFollowedNorAwaited) {
  const Lease held = lease();
  const fs::path note = only_note();
  machine.write("/private", "secret");
  const std::vector<std::function<void()>> replacements{
      [&] { fs::create_symlink(machine.path("/private"), note); },
      [&] { fs::create_hard_link(machine.path("/private"), note); },
      [&] { mkfifo(note.c_str(), 0666); },
      [&] { fs::create_directory(note); },
  };
  for (const auto& replace : replacements) {
    fs::remove(note);
    replace();
    EXPECT_EQ(holders(held.placement().info), (std::vector<Holder>{{getpid(), "", "", {}}}));
    EXPECT_EQ(attempt(), "cuda:1");
  }
}

TEST_F(LockDir, ALinkUnderTheNameOfTheNextNoteIsNotWrittenThrough) {
  machine.write("/private", "secret");
  const auto written = fs::last_write_time(machine.path("/private"));
  for (const auto kind : {fs::copy_options::create_symlinks, fs::copy_options::create_hard_links}) {
    Lease held = lease();
    LeaseOptions options = patiently;
    // A waiter writes its note again when it finds it gone, and its name is known by then.
    const fs::path holders_note = only_note();
    options.on_wait = [&](const std::string& /*obstacles*/) {
      held.release();
      const fs::path note = only_note();
      ASSERT_NE(note, holders_note);
      fs::remove(note);
      fs::copy(machine.path("/private"), note, kind);
    };
    EXPECT_EQ(attempt("cuda:0", options), "cuda:0");
  }
  EXPECT_EQ(base::read_text(machine.path("/private")), "secret");
  EXPECT_EQ(fs::last_write_time(machine.path("/private")), written);
}

TEST_F(LockDir, ANoteCannotSteerTheTerminalOrFillIt) {
  const Lease held = lease("auto", {.label = "\x1b[2J\xc2\x9b\xff\n" + std::string(100'000, 'x')});
  for (const simulated::Run& run :
       {machine.run("list"), machine.run("list --json"), machine.run("exec --count 2 true")}) {
    const std::string text = run.out + run.err;
    EXPECT_PRED2(has, text, "x1b[2J");
    EXPECT_EQ(text.find_first_of("\x1b\x9b\xff"), std::string::npos);
    EXPECT_LT(text.size(), 20'000U);
  }
}

TEST_F(LockDir, OfAHugeNoteOnlyTheStartIsReadAndItsTimeFitsJson) {
  const Lease held = lease();
  fs::resize_file(only_note(), 64 * gib);
  const std::array<timespec, 2> never{{{INT64_MAX, 0}, {INT64_MAX, 0}}};
  ASSERT_EQ(utimensat(AT_FDCWD, only_note().c_str(), never.data(), 0), 0);
  under_caps([] {
    const Holder holder = parse_inventory(to_json(discover())).devices.at(0).holders.at(0);
    EXPECT_LE(holder.command.size(), 256 * std::string("\\x00").size());
  });
}

TEST_F(LockDir, AForeignLockOnAllOfItIsAnErrorAndNoHang) {
  const base::Descriptor folder(open(machine.path("/dev/shm").c_str(), O_RDONLY | O_CLOEXEC));
  struct flock everything{};
  everything.l_type = F_RDLCK;
  ASSERT_EQ(fcntl(folder.number(), F_OFD_SETLK, &everything), 0);
  under_caps([] { EXPECT_TRUE(says(denial(), Reason::permission_denied, "No locks available", "ANYDEV_LOCK_DIR")); });
}

TEST_F(LockDir, OneThatAnotherPointedAtTheUsersOwnFolderLeavesThatAsItWas) {
  machine.write("/home/secret", "secret");
  fs::permissions(machine.path("/home"), fs::perms::owner_all);
  fs::create_directory_symlink("home", machine.path("/locks"));
  machine.set_variable("ANYDEV_LOCK_DIR", machine.path("/locks"));
  EXPECT_EQ(attempt(), "cuda:0");
  EXPECT_EQ(fs::status(machine.path("/home")).permissions(), fs::perms::owner_all);
  EXPECT_EQ(base::list_directory(machine.path("/home")), std::vector<std::string>{"secret"});
}

TEST_F(LockDir, OnlyStaleNotesAreRemoved) {
  for (const char* name : {"anydev-lease-1f", "anydev-lease-notes.txt", "data"}) {
    machine.write(std::string("/dev/shm/") + name, "");
  }
  EXPECT_EQ(attempt(), "cuda:0");
  EXPECT_EQ(base::list_directory("/dev/shm/"), (std::vector<std::string>{"anydev-lease-notes.txt", "data"}));
}

TEST_F(LockDir, TheVariableNamesOneFolderHoweverItIsSpelled) {
  const Lease elsewhere = lease(several(2));
  machine.set_variable("ANYDEV_LOCK_DIR", machine.path("/locks/"));
  EXPECT_TRUE(discover().notes.empty());
  EXPECT_FALSE(fs::exists(machine.path("/locks"))) << "listing makes nothing";
  const Lease held = lease();
  EXPECT_EQ(fs::status(machine.path("/locks")).permissions(), fs::perms::all | fs::perms::sticky_bit);

  fs::create_directory_symlink("locks", machine.path("/link"));
  machine.set_variable("ANYDEV_LOCK_DIR", " " + machine.path("/link\r"));
  EXPECT_EQ(attempt(), "cuda:1");
}

TEST_F(LockDir, OneThatCannotBeUsedIsAnErrorAndNeverNoLease) {
  machine.set_variable("ANYDEV_LOCK_DIR", "locks");
  EXPECT_TRUE(says(denial(), Reason::invalid_argument, "ANYDEV_LOCK_DIR", "full path"));
  mkfifo(machine.path("/pipe").c_str(), 0666);
  machine.set_variable("ANYDEV_LOCK_DIR", machine.path("/pipe"));
  EXPECT_TRUE(says(denial(), Reason::permission_denied, "Not a directory", "ANYDEV_LOCK_DIR"));
  EXPECT_PRED2(has, discover().notes.at(0), "leases cannot be kept");
}

}  // namespace anydev
