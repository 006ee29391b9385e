// anydev-probe FAMILY LIBRARY CALLER: asks one driver, in a process that nobody will miss if it crashes or hangs.

#include <cstdio>

#include "base/process.hpp"
#include "base/text.hpp"
#include "discovery/probes/probe.hpp"

int main(int argc, char** argv) {
  using namespace anydev;
  const auto family = argc == 4 ? parse_family(argv[1]) : std::nullopt;
  if (!family) {
    std::fputs("This program is a part of anydev's library. Run `anydev list`.\n", stderr);
    return 2;
  }
  base::become_helper(discovery::helper_descriptor);

  const auto caller = static_cast<std::uint32_t>(base::parse_unsigned(argv[3]).value_or(0));
  const Inventory answer =
      discovery::answer({.family = *family, .library = argv[2], .caller = caller, .is_helper = true});
  base::reply_and_exit(discovery::helper_descriptor, discovery::write_reply(answer));
}
