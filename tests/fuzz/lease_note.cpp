// Parted by `|`: the value of ANYDEV_LEASE, the end of a stray file's name, and what is written over a holder's note.

#include "discovery/lease_board.hpp"
#include "fuzz/choosing.hpp"

void anydev::fuzz::take(std::string_view input) {
  auto parts = base::split(input, '|');
  parts.resize(3);
  std::string stray(parts[1]);
  std::erase(stray, '/');
  DeviceInfo card;
  card.pci = "0000:3b:00.0";

  const std::filesystem::path folder = own_folder() / "locks";
  std::filesystem::remove_all(folder);
  setenv("ANYDEV_LOCK_DIR", folder.c_str(), 1);
  unsetenv(discovery::lineage_variable);
  discovery::LeaseBoard holder("job");
  require(holder.claim({&card}));
  const std::filesystem::path note = *std::filesystem::directory_iterator(folder);
  save(note, parts[2]);
  save(folder / ("anydev-lease-" + stray), parts[2]);

  setenv(discovery::lineage_variable, std::string(parts[0]).c_str(), 1);
  discovery::LeaseBoard rival("rival");
  const std::vector<Holder> holders = rival.holders(card);
  require(holders.size() == 1 && base::printable(to_string(holders[0])) == to_string(holders[0]));
  // Only one who runs under the lease may have its card.
  require(rival.claim({&card}) == rival.lineage().starts_with(holder.lineage() + ","));
}
