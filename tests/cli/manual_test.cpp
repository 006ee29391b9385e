// The shell samples in the manual, with stand-ins for the programs that they start.

#include <fmt/core.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "simulator/fixture.hpp"

namespace anydev {
namespace {

struct Manual : OnMachine {
  Manual() {
    for (int added = 0; added < 4; ++added) machine.add(nvidia());
    for (const char* name : {"python", "torchrun", "llama-server", "solver", "old"}) {
      add_program(name, "echo \"${0##*/} $* on $CUDA_VISIBLE_DEVICES\"");
    }
    add_program("mpirun", "shift 2; exec \"$@\"");
    add_program("anydev", fmt::format("exec '{}' \"$@\"", ANYDEV_COMMAND));
  }

  void add_program(const std::string& name, const std::string& script) {
    machine.write("/bin/" + name, "#!/bin/sh\n" + script + "\n");
    std::filesystem::permissions(machine.path("/bin/" + name), std::filesystem::perms::owner_all);
  }

  // What the page's samples print. Each line must succeed. Those that build something are left to other tests.
  std::string run_samples(const std::string& page, const std::string& afterwards = ":") {
    std::string script;
    bool is_sample = false;
    const std::string text = base::read_text(DOCS "/" + page);
    for (const std::string_view line : base::split(text, '\n')) {
      if (line.starts_with("```")) {
        is_sample = line == "```sh";
      } else if (is_sample && !line.contains("pkg") && !line.starts_with("make ") && !line.starts_with("pip ")) {
        script += fmt::format("{}\n[ $? = 0 ] || exit\nwait\n", line);
      }
    }
    machine.write("/script", script + afterwards);
    const int status =
        std::system(fmt::format("cd '{}' && PATH=$PWD:$PATH sh ../script >../said 2>&1", machine.path("/bin")).c_str());
    std::string said = base::read_text(machine.path("/said"));
    EXPECT_EQ(status, 0) << said;
    return said;
  }
};

}  // namespace

TEST_F(Manual, TheReadmesSamplesRun) {
  const std::string said = run_samples("../README.md");
  for (const char* line : {"--device CUDA0", "python train.py on 0"}) EXPECT_PRED2(has, said, line);
}

TEST_F(Manual, TheSamplesOnLeasesRun) {
  const std::string said = run_samples("leases.md");
  for (const char* line : {"python train.py on 0", "4 train.py on 0,1,2,3", "--rate 0.001 on", "old  on "}) {
    EXPECT_PRED2(has, said, line);
  }
}

TEST_F(Manual, TheSamplesOnEnginesRun) {
  const std::string said = run_samples("engines.md", "solver");
  for (const char* line : {"train.py --device cuda:0", "model.gguf --device CUDA0", "solver  on 0,1"}) {
    EXPECT_PRED2(has, said, line);
  }
}

TEST_F(Manual, TheSampleOnReplayingRuns) { EXPECT_PRED2(has, run_samples("command.md"), "cuda:0  chosen"); }

}  // namespace anydev
