#include <sys/wait.h>

#include <csignal>

#include "base/text.hpp"
#include "leases/fixture.hpp"

namespace anydev {

using Exec = Leasing;

TEST_F(Exec, ArgumentsStreamsAndStatusAreTheCommands) {
  add_cards(1);
  const simulated::Run run = machine.run("exec -- printf '%s|' '$HOME' 'a b' '' '[a,b]' -- --wait '*'");
  EXPECT_EQ(run.out, "$HOME|a b||[a,b]|--|--wait|*|");
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(machine.run("exec --device=gpu --count 1 echo --count -- 2").out, "--count -- 2\n");
  machine.write("/input", "text");
  EXPECT_EQ(machine.run("exec cat <'" + machine.path("/input") + "'").out, "text");
  EXPECT_EQ(machine.run("exec -- sh -c 'exit 42'").status, 42);
}

TEST_F(Exec, ItsOwnStatusesAreThoseOfEnv) {
  add_cards(1);
  machine.write("/not executable", "");
  EXPECT_EQ(machine.run("exec -- no-such-program").status, 127);
  EXPECT_EQ(machine.run("exec -- ''").status, 127);
  EXPECT_EQ(machine.run("exec -- '" + machine.path("/not executable") + "'").status, 126);
  for (const char* arguments :
       {"", "--", "--count", "--frob echo", "--count 2 echo", "--count 0 echo", "--count x echo", "--device tpu echo",
        "--device hip echo", "--timeout soon echo", "--min-memory 8 echo"}) {
    const simulated::Run run = machine.run(std::string("exec ") + arguments);
    EXPECT_EQ(run.status, 125) << arguments;
    EXPECT_EQ(run.out, "") << arguments;
    EXPECT_NE(run.err, "") << arguments;
  }
  EXPECT_PRED2(has, machine.run("exec --help").out, "--share");
  EXPECT_EQ(attempt(), "cuda:0");
}

TEST_F(Exec, SignalsReachTheCommandAndItsDeathIsSeen) {
  add_cards(1);
  Job trapping("", "trap 'exit 7' TERM; echo $$; while :; do read -t 0.05; done");
  EXPECT_EQ(trapping.line(), std::to_string(trapping.id()));
  EXPECT_EQ(WEXITSTATUS(trapping.kill(SIGTERM)), 7);

  Job plain("");
  ASSERT_EQ(plain.line(), "0");
  Job waiting("--wait");
  ASSERT_PRED2(has, waiting.line(), "waiting for 1 GPU: cuda:0 (Tesla T4) is leased to " + process(plain.id()));
  EXPECT_EQ(waiting.kill(SIGINT), SIGINT);
  EXPECT_EQ(plain.kill(SIGHUP), SIGHUP);
}

TEST_F(Exec, ACommandThatCannotRunIsRefusedBeforeTheWait) {
  add_cards(1);
  const Lease held = lease();
  machine.write("/not executable", "");
  EXPECT_EQ(machine.run("exec --timeout 5 -- no-such-program").status, 127);
  EXPECT_EQ(machine.run("exec --timeout 5 -- '" + machine.path("/not executable") + "'").status, 126);
  EXPECT_EQ(machine.run("exec --timeout 5 -- /").status, 126);
  EXPECT_PRED2(has, machine.run("exec --timeout 5 --wait 10m -- true").err, "write --timeout 10m");
  EXPECT_PRED2(has, machine.run("exec -- 'echo ran'").err, "sh -c");
}

TEST_F(Exec, MoreRanksThanLeasedCardsStayOffACardThatNoMaskHides) {
  add_cards(2);
  machine.add(intel({{"class", "discrete"}}));
  const Job job("--count 2", R"(echo $(for rank in 0 1 2; do LOCAL_RANK=$rank "$0" select; done))");
  EXPECT_EQ(job.line(), "cuda:0 cuda:1 cuda:0");
}

TEST_F(Exec, ATimeoutEndsTheWait) {
  add_cards(1);
  const Lease held = lease();
  for (const char* time : {"--timeout 0.06", "--timeout 0.06s", "--timeout '0.001 MIN'", "--wait=0.06s"}) {
    const simulated::Run run = machine.run(std::string("exec ") + time + " -- echo ran");
    EXPECT_EQ(run.status, 125);
    EXPECT_PRED2(has, run.err, "busy: after 0.06 s");
  }
}

TEST_F(Exec, TheLeaseOutlastsACommandsClosingEveryDescriptor) {
  add_cards(1);
  Job job("", "for n in {3..255}; do exec {n}<&-; done; trap '' INT; kill -INT 0; echo closed; exec cat");
  ASSERT_EQ(job.line(), "closed");
  EXPECT_EQ(attempt(), "busy");
  job.finish();
  EXPECT_EQ(attempt(), "cuda:0");
}

TEST_F(Exec, TheLeaseLastsWhileAProcessOfTheCommandsDoes) {
  add_cards(1);
  Job job("", "(echo started; exec cat); exit");
  ASSERT_EQ(job.line(), "started");
  job.kill(SIGKILL);
  EXPECT_EQ(attempt(), "busy");
  job.finish();
  EXPECT_EQ(attempt("auto", patiently), "cuda:0");
}

TEST_F(Exec, TheKeeperIsNoChildToWaitForAndHoldsNoPipeOpen) {
  add_cards(1);
  EXPECT_EQ(machine.run("exec -- perl -e 'alarm 60; print wait'").out, "-1");
  const Job job("", "exec >&- 2>&-; read");
  EXPECT_EQ(job.line(), "");
  EXPECT_EQ(attempt(), "busy");
}

TEST_F(Exec, AColleaguesCardIsTakenOnlyWithShare) {
  machine.add(nvidia({{"owners", "4000000"}}));
  machine.add(nvidia());
  EXPECT_EQ(Job("").line(), "1");
  EXPECT_EQ(Job("--share").line(), "0");
  EXPECT_PRED2(has, machine.run("list").out, "used by process 4000000");
}

TEST_F(Exec, TheMaskIsIntegersThatNameTheLeasedCards) {
  for (const char* bus : {"40", "30", "20", "10"}) {
    machine.add(nvidia({{"name", std::string("on ") + bus}, {"pci", std::string("0000:") + bus + ":00.0"}}));
  }
  const std::string script =
      R"sh(echo $CUDA_VISIBLE_DEVICES $CUDA_DEVICE_ORDER $("$0" select --json | grep '"name"'); read)sh";
  EXPECT_EQ(Job("", script).line(), R"(3 PCI_BUS_ID "name": "on 40",)");

  machine.set_variable("CUDA_VISIBLE_DEVICES", "2,3");
  const Job first("", script);
  EXPECT_EQ(first.line(), R"(2 FASTEST_FIRST "name": "on 20",)");
  const Job second("", script);
  EXPECT_EQ(second.line(), R"(3 FASTEST_FIRST "name": "on 10",)");
  EXPECT_EQ(machine.run("exec true").status, 125);
}

TEST_F(Exec, OnTheCpuTheCommandSeesNoGpuAndAFallIsSaid) {
  EXPECT_EQ(machine.run("exec echo ran").out, "ran\n");
  add_cards(1);
  EXPECT_EQ(Job("--device cpu").line(), "-1");
  EXPECT_PRED2(has, Job("--min-memory 20GiB").line(), "using the CPU: 20.0 GiB is needed");
}

TEST_F(Exec, CommandsInsideShareOutTheOuterLease) {
  add_cards(3);
  const Lease other = lease();
  machine.set_variable("ANYDEV_DEVICE", "cuda:1,cuda:2");
  const Job outer("--count 2", R"(
    echo $("$0" select --count 2); kill -STOP $$
    exec 3<&0; cd "$SIMULATED_ROOT"; mkfifo said; exec 4<>said
    hold() { "$0" exec -- bash -c 'echo $CUDA_VISIBLE_DEVICES; exec cat' <&3 >said & }
    hold; read first <&4; hold; read second <&4; echo $first $second
    "$0" exec -- echo third)");
  EXPECT_EQ(outer.line(), "cuda:0 cuda:1");
  // Neither the outer command's own work nor one who waits for its end is in their way.
  waitpid(outer.id(), nullptr, WUNTRACED);
  machine.change(1, "owners", std::to_string(outer.id()));
  const Job waiter("--wait");
  ASSERT_PRED2(has, waiter.line(), "waiting");
  kill(outer.id(), SIGCONT);
  EXPECT_EQ(outer.line(), "1 2");
  EXPECT_PRED2(has, outer.line(), "busy");
  EXPECT_EQ(discover().devices.at(1).holders.size(), 2U);
}

TEST_F(Exec, ListShowsTheHolderButNotItsOptions) {
  add_cards(1);
  machine.write("/scripts/train.sh", "echo started; read");
  const Job job([&] {
    execl(ANYDEV_COMMAND, "anydev", "exec", "/bin/bash", machine.path("/scripts/train.sh").c_str(), "--key=secret",
          nullptr);
  });
  ASSERT_EQ(job.line(), "started");
  const std::string table = machine.run("list").out;
  EXPECT_PRED2(has, table, "leased to " + process(job.id()));
  for (const std::string_view line : base::split(table, '\n')) EXPECT_LE(line.size(), 100U) << line;
  const std::string json = machine.run("list --json").out;
  EXPECT_PRED2(has, json, "\"pid\": " + std::to_string(job.id()));
  EXPECT_PRED2(has, json, R"("command": "bash train.sh",)");
}

}  // namespace anydev
