#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

// What the simulated drivers share: the description of the machine, which tests/simulator/machine.hpp explains.
namespace simulated {

struct Section {
  std::map<std::string, std::string> values;

  std::string text(const std::string& key) const;
  /// Decimal or 0x; 0 if absent.
  std::int64_t number(const std::string& key) const;
  /// The value is in GiB.
  std::uint64_t bytes(const std::string& key) const;
  /// The 16 bytes of 32 hexadecimal digits.
  void copy_uuid(const std::string& key, void* out) const;
  /// As careless as a driver: no terminator if the text fills the buffer.
  void copy_text(const std::string& key, char* out, std::size_t size) const;
};

const Section& machine();

/// The cards that an API reaches, in the description's order.
std::vector<const Section*> cards_on(const std::string& api);

std::vector<std::string> split(const std::string& text, char separator);

/// A kernel's text, with each "miscompile.from" of the machine's replaced by its "miscompile.to".
std::string miscompiled(std::string source);

/// Appends to the machine's record of calls.
void record(const std::string& call);

/// Whether this call is the one that the machine's "fail" names, and is to give an error. It may crash instead.
bool fails(const char* symbol);

/// Records that the driver starts, then does what "<driver>.delay" and "<driver>.fault" say.
void start(const std::string& driver);

}  // namespace simulated
