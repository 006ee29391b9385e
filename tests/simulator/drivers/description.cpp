#include "description.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

namespace simulated {
namespace {

std::string in_root(const char* name) { return std::getenv("SIMULATED_ROOT") + std::string("/") + name; }

// Lines of key=value: the machine's, then after each "[card]" a card's.
const std::vector<Section>& sections() {
  static const std::vector<Section> all = [] {
    std::vector<Section> read(1);
    std::ifstream file(in_root("description"));
    for (std::string line; std::getline(file, line);) {
      if (line == "[card]") {
        read.emplace_back();
      } else {
        read.back().values[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
      }
    }
    return read;
  }();
  return all;
}

[[gnu::constructor]] void record_loading() { record("load"); }

}  // namespace

std::string Section::text(const std::string& key) const { return values.contains(key) ? values.at(key) : ""; }

std::int64_t Section::number(const std::string& key) const { return std::strtoll(text(key).c_str(), nullptr, 0); }

std::uint64_t Section::bytes(const std::string& key) const {
  return static_cast<std::uint64_t>(std::atof(text(key).c_str()) * 0x1p30);
}

void Section::copy_uuid(const std::string& key, void* out) const {
  for (std::size_t at = 0; at < text(key).size() / 2; ++at) {
    static_cast<unsigned char*>(out)[at] = std::stoi(text(key).substr(2 * at, 2), nullptr, 16);
  }
}

void Section::copy_text(const std::string& key, char* out, std::size_t size) const {
  std::strncpy(out, text(key).c_str(), size);
}

const Section& machine() { return sections().front(); }

std::vector<const Section*> cards_on(const std::string& api) {
  std::vector<const Section*> cards;
  for (const Section& card : sections()) {
    const auto apis = split(card.text("apis"), ' ');
    if (std::find(apis.begin(), apis.end(), api) != apis.end()) cards.push_back(&card);
  }
  return cards;
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

std::string miscompiled(std::string source) {
  const std::string from = machine().text("miscompile.from");
  const std::string to = machine().text("miscompile.to");
  for (std::size_t at = 0; !from.empty() && (at = source.find(from, at)) != std::string::npos; at += to.size())
    source.replace(at, from.size(), to);
  return source;
}

void record(const std::string& call) {
  std::ofstream(in_root("calls"), std::ios::app) << getpid() << ' ' << call << '\n';
}

bool fails(const char* symbol) {
  const std::string victim = machine().text("fail");
  if (victim.empty()) return false;
  static std::map<std::string, int> counts;
  const std::string call = symbol + (" " + std::to_string(++counts[symbol]));
  record("call " + call);
  if (call == victim && machine().text("fail.by") == "crash") std::raise(SIGKILL);
  return call == victim;
}

void start(const std::string& driver) {
  record("start " + driver);
  usleep(1000 * machine().number(driver + ".delay"));
  // It goes on only once that other driver has started, which one asked later never would.
  for (const std::string other = machine().text(driver + ".waits_for"); !other.empty(); usleep(1000)) {
    std::ostringstream calls;
    calls << std::ifstream(in_root("calls")).rdbuf();
    if (calls.str().contains("start " + other)) break;
  }

  const std::string fault = machine().text(driver + ".fault");
  if (fault == "crash") {
    std::signal(SIGSEGV, SIG_DFL);  // A sanitizer would turn it into an exit.
    std::raise(SIGSEGV);
  }
  if (fault == "exit") std::exit(0);
  if (fault == "scribble") dprintf(3, "not JSON\n");
  if (fault == "flood") {
    while (dprintf(3, "%100000s", "") > 0) {
    }
  }
  if (fault == "print") {
    for (const int stream : {1, 2}) dprintf(stream, "%100000s\n", "a driver's chatter");
  }
  if (fault == "hang") {
    std::signal(SIGTERM, SIG_IGN);
    while (true) pause();
  }
}

}  // namespace simulated
