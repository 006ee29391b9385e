// What the command does with input that is endless, or that would steer a terminal.

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>

#include "base/files.hpp"
#include "base/text.hpp"
#include "simulator/fixture.hpp"
#include "under_caps.hpp"

namespace anydev {

using Input = OnMachine;

TEST_F(Input, AnEndlessInventoryIsRefused) {
  const std::string zero = machine.path("/zero");
  const std::string pipe = machine.path("/pipe");
  std::filesystem::create_symlink("/dev/zero", zero);
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  under_caps([&] {
    for (const std::string& source : {zero, "- <" + zero, fmt::format("{0} & yes >{0}; wait $!", pipe)}) {
      const simulated::Run run = machine.run("select --inventory " + source);
      EXPECT_EQ(run.status, 2);
      EXPECT_PRED2(has, run.err, "over 4.0 MiB");
    }
  });
}

TEST_F(Input, StandardInputMayBeASocketAsUnderSsh) {
  const std::string saved = machine.run("list --json").out;
  in_a_child([&] {
    std::array<int, 2> ends{};
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
    ASSERT_EQ(write(ends[0], saved.data(), saved.size()), std::ssize(saved));
    close(ends[0]);
    dup2(ends[1], STDIN_FILENO);
    EXPECT_EQ(machine.run("select --inventory -").out, "cpu\n");
  });
}

TEST_F(Input, NamesLabelsVariablesAndRequestsStayTextInEveryOutput) {
  // Clearing the screen by ESC and by C1, a return, a turn of direction, and a byte that is not UTF-8.
  // NOLINTNEXTLINE(misc-misleading-bidirectional): that is the input.
  const std::vector<std::string> marks{"\x1b", "\xc2\x9b", "\r", "\xe2\x80\xae", "\x7f", "\xff"};
  const std::string text = "marked" + base::join(marks, "[2J");
  machine.add(nvidia({{"name", text}}));
  machine.set_variable("CUDA_VISIBLE_DEVICES", "0," + text);
  machine.set_variable("CUDA_DEVICE_ORDER", text);
  machine.set_variable("ANYDEV_LOG", "1");
  machine.set_variable("TEXT", text);
  const Lease held = lease("auto", {.label = text});
  machine.write("/saved", machine.run("list --json").out);

  for (const std::string& arguments : std::vector<std::string>{
           "list", "list --json", "doctor", "select --explain", "select --json", "select cuda:9", "select --for env",
           "select --for env --json", "select --explain --inventory " + machine.path("/saved"), "select \"$TEXT\"",
           "select --json \"$TEXT\"", "select --inventory \"$TEXT\"", "select --dtype \"$TEXT\"", "\"--$TEXT\"",
           "exec true", "exec --timeout 0.01 true", "exec --wait \"1$TEXT\""}) {
    const simulated::Run run = machine.run(arguments);
    const std::string output = run.out + run.err;
    EXPECT_PRED2(has, output, "marked") << arguments;
    for (const std::string& mark : marks) EXPECT_FALSE(has(output, mark)) << arguments << ": " << base::quote(mark);
  }
}

}  // namespace anydev
