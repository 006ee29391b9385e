#include "selection/grammar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include <anydev/device/request.hpp>

#include "base/pci_address.hpp"
#include "base/text.hpp"

namespace anydev::selection {
namespace {

using Type = Item::Type;

constexpr std::size_t longest_request = 4096;
constexpr std::size_t most_items = 256;

// A word, and what follows it: "cuda" and "(1)".
std::pair<std::string, std::string> split_word(const std::string& text) {
  const std::size_t end = text.starts_with("dx12") ? 4 : text.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
  return {text.substr(0, end), text.substr(std::min(end, text.size()))};
}

// Turns other programs' spellings into ours.
std::string respell(const std::string& text) {
  if (text == "-1" || text == "flex" || text == "cpu:0") return "cpu";
  if (parse_index(text)) return "gpu:" + text;

  auto [word, rest] = split_word(text);
  if (parse_index(rest) && (word == "cuda" || word == "rocm" || word == "mtl")) rest = ":" + rest;
  if (word == "rocm") word = "hip";
  if (word == "mps" || (word == "mtl" && !rest.empty())) word = "metal";
  if (rest.starts_with('(') && rest.ends_with(')') && (word == "cuda" || word == "hip" || word == "metal")) {
    rest = ":" + rest.substr(1, rest.size() - 2);
  }
  return word + rest;
}

bool is_uuid_prefix(std::string_view text) {
  return (text.starts_with("gpu-") || text.starts_with("mig-")) && text.size() > 4 && text[4] != '-' &&
         text.find_first_not_of("0123456789abcdef-", 4) == std::string_view::npos;
}

std::optional<Item> parse_item(const std::string& typed) {
  const std::string text = respell(typed);
  if (text == "gpu") return Item{Type::gpu, text};
  if (text == "discrete") return Item{Type::gpu, text, {}, DeviceClass::discrete};
  if (text == "integrated") return Item{Type::gpu, text, {}, DeviceClass::integrated};
  if (text == "gpu:rank") return Item{.type = Type::gpu, .text = text, .by_rank = true};
  if (const auto [word, rest] = split_word(text); rest == ":rank" && word != "cpu") {
    if (const auto family = parse_family(word)) return Item{Type::family, text, {*family, {}}, {}, true};
  }
  if (is_uuid_prefix(text)) return Item{Type::uuid, text};
  if (const auto name = parse_device_name(text)) return Item{Type::exact, text, *name};
  if (const auto family = parse_family(text)) return Item{Type::family, text, {*family, {}}};
  if (text.starts_with("gpu:")) {
    if (const auto index = parse_index(text.substr(4))) return Item{Type::numbered, text, {{}, *index}};
  }
  if (text.starts_with("pci:")) {
    if (const auto address = base::canonical_pci_address(text.substr(4))) return Item{Type::pci, "pci:" + *address};
  }
  return std::nullopt;
}

// Edits, where swapping two neighbours is one.
std::size_t distance(std::string_view from, std::string_view to) {
  std::vector rows(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  std::iota(rows[0].begin(), rows[0].end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    rows[i][0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replace = rows[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      rows[i][j] = std::min({replace, rows[i - 1][j] + 1, rows[i][j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        rows[i][j] = std::min(rows[i][j], rows[i - 2][j - 2] + 1);
      }
    }
  }
  return rows.back().back();
}

std::string nearest_spelling(const std::string& text) {
  if (text.starts_with("pci")) return "pci:0000:3b:00.0";
  if (text.starts_with("nvidia")) return "cuda";
  if (text.starts_with("opengl")) return "gl";
  if (text.starts_with("amd")) return "hip";

  const std::string rest = split_word(text).second;
  const std::size_t digits = std::min(rest.find_first_of("0123456789"), rest.size());
  const std::string index = std::to_string(base::leading_unsigned(rest.substr(digits)).value_or(0));

  std::vector<std::string> spellings{"gpu:" + index, "gpu", "cpu", "auto", "discrete", "integrated", "gpu:rank"};
  for (const char* word : {"cuda", "hip", "rocm", "metal", "mps", "wgpu", "vulkan", "msl", "dx12", "gl", "webgpu"}) {
    for (const char* middle : {":", ":discrete:", ":integrated:", ":virtual:", ":other:"}) {
      spellings.push_back(word + (middle + index));
    }
    spellings.insert(spellings.end(), {word, word + std::string(":software")});
  }
  std::erase_if(spellings, [](const std::string& spelling) { return spelling != "auto" && !parse_item(spelling); });
  const std::string_view start = std::string_view(text).substr(0, 40);
  return *std::min_element(spellings.begin(), spellings.end(), [&](const std::string& left, const std::string& right) {
    return distance(start, left) < distance(start, right);
  });
}

class Parser {
 public:
  Parser(const discovery::Variables& variables, const std::vector<Runtime>& linked)
      : variables_(variables), linked_(linked) {}

  std::vector<Item> parse(std::string_view text) {
    if (text.size() > longest_request) reject(fmt::format("the request is over {} bytes long", longest_request), "");
    const auto pieces = base::split(text, ',');
    if (std::count_if(pieces.begin(), pieces.end(), [](auto piece) { return parse_index(base::trim(piece)); }) > 1) {
      reject(base::quote(text) + " would be an order of preference, not several GPUs",
             "for several, ask for gpu with a count (--count); for an order, write gpu:0,gpu:1");
    }

    std::vector<Item> items;
    for (const std::string_view piece : pieces) {
      const std::string typed = base::folded(piece);
      if (typed.empty() && pieces.size() > 1)
        reject(base::quote(text) + " has an empty item", "remove the extra comma");
      for (Item& item : typed.empty() || typed == "auto" ? automatic() : std::vector{explicit_item(piece)}) {
        const auto same = [&](const Item& earlier) { return earlier.text == item.text; };
        if (std::none_of(items.begin(), items.end(), same)) items.push_back(std::move(item));
      }
      if (items.size() > most_items) reject(fmt::format("the request has over {} items", most_items), "");
    }
    return items;
  }

 private:
  std::vector<Item> automatic() const {
    const auto setting = variables_.find("ANYDEV_DEVICE");
    if (setting == variables_.end() || !origin_.empty()) {
      return {{.type = Type::gpu, .text = "gpu:rank", .by_rank = true, .automatic = true},
              {.type = Type::exact, .text = "cpu", .automatic = true}};
    }
    Parser nested = *this;
    nested.origin_ = "in ANYDEV_DEVICE, ";
    return nested.parse(setting->second);
  }

  Item explicit_item(std::string_view piece) const {
    const std::string typed = base::folded(piece);
    if (auto item = parse_item(typed)) return *item;

    const std::string quoted = base::quote(base::trim(piece));
    if (const auto [word, rest] = split_word(typed); word == "vulkan" && parse_index(rest)) {
      reject(quoted + " is in llama.cpp's numbering, which is not anydev's",
             "find the card in `anydev list`, and use its vulkan:N or pci: name");
    }
    if (base::enum_named(typed, EngineKind::environment)) {
      reject(quoted + " is an engine, not a device",
             fmt::format("give it as --for {0}, or in Python as engine=\"{0}\"", typed));
    }
    reject(quoted + " is not a device or a request",
           fmt::format("did you mean {}? This build has {}", nearest_spelling(typed), base::join_names(linked_)));
  }

  [[noreturn]] void reject(const std::string& detail, const std::string& remedy) const {
    throw Error(Reason::invalid_argument, origin_ + detail, remedy);
  }

  const discovery::Variables& variables_;
  const std::vector<Runtime>& linked_;
  std::string origin_;
};

}  // namespace

std::vector<Item> parse_items(std::string_view text, const discovery::Variables& variables,
                              const std::vector<Runtime>& linked) {
  return Parser(variables, linked).parse(text);
}

}  // namespace anydev::selection
