// Holds our table of Metal's messages to Apple's metal-cpp. That does not compile here, so it is read as text.

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <regex>

#include "base/text.hpp"
#include "drivers/metal.hpp"
#include "drivers/vendor_files.hpp"

namespace anydev::drivers::metal {
namespace {

/// A type as far as the calling convention cares.
template <class Type>
std::string passed_as() {
  if constexpr (std::is_pointer_v<Type> || std::is_same_v<Type, Owned>) return "pointer";
  if constexpr (std::is_same_v<Type, void>) return "void";
  if constexpr (std::is_same_v<Type, bool>) return "bool";
  if constexpr (std::is_same_v<Type, std::uint8_t>) return "uint8_t";
  if constexpr (std::is_same_v<Type, std::int64_t>) return "Integer";
  if constexpr (std::is_same_v<Type, std::uint64_t>) return "UInteger";
  if constexpr (std::is_same_v<Type, double>) return "CFTimeInterval";
  if constexpr (std::is_same_v<Type, Size>) return "Size";
  if constexpr (std::is_same_v<Type, Range>) return "Range";
  return "unknown";
}

template <class Result, class... Parameter>
std::string signature_of(Result (* /*method*/)(Parameter...)) {
  return fmt::format("{}({})", passed_as<Result>(), base::join({passed_as<Parameter>()...}));
}

class MetalCpp : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(METAL_CPP)) SKIP_FOR_LACK_OF("Apple's metal-cpp, from PyPI's mlx-metal");
    for (const char* folder : {METAL_CPP "/Foundation", METAL_CPP "/Metal"}) {
      for (const auto& header : std::filesystem::directory_iterator(folder)) {
        // The classes of Metal 4 have the same names.
        if (header.path().filename().string().starts_with("MTL4")) continue;
        std::ifstream file(header.path());
        for (std::string line; std::getline(file, line);) lines_.push_back(line);
      }
    }
  }

  /// The first group of the pattern, in the first few lines that start with one that has `words`.
  std::string find(const std::string& words, const std::string& pattern, std::size_t span = 1) const {
    const std::regex sought(pattern);
    for (std::size_t at = 0; at + span <= lines_.size(); ++at) {
      if (!lines_[at].contains(words)) continue;
      std::string passage;
      for (std::size_t i = 0; i < span; ++i) passage += lines_[at + i] + " ";
      if (std::smatch match; std::regex_search(passage, match, sought)) return match[1];
    }
    return {};
  }

  std::string their_type(std::string type) const {
    if (type.contains("*") || type == "SEL") return "pointer";
    type = std::regex_replace(type, std::regex(R"(const |\w+::)"), "");
    const std::string underlying = find(", " + type + ")", R"((?:ENUM|OPTIONS)\((?:NS::)?(\w+),)");
    return !underlying.empty() ? underlying : type == "uint64_t" ? "UInteger" : type;
  }

  /// How the class's method that sends the selector does so; empty if there is none.
  std::string their_signature(const std::string& receiver, const std::string& selector) const {
    const std::string name = std::regex_replace(selector, std::regex(":"), "_");
    if (find("DEF_SEL(" + name + ",", R"re("(.*?)")re", 2) != selector) return {};
    const std::string method =
        find("::" + receiver, "(::" + receiver + R"((?:<.*>)?::\w+\([^{]*\{[^}]*SEL\()" + name + R"(\).*))", 3);
    std::smatch send;
    if (!std::regex_search(method, send, std::regex(R"(sendMessage(?:Safe)?<(.*)>\(.*SEL\(\w+\)(.*)\);)"))) return {};
    std::vector<std::string> types;
    const std::string arguments = send[2];
    for (const std::string_view argument : base::split(arguments, ',')) {
      std::smatch declared;
      if (!argument.empty() &&
          std::regex_search(method, declared, std::regex(fmt::format("[(,] ?([^(,]+){}[,)]", argument))))
        types.push_back(their_type(declared[1]));
    }
    return fmt::format("{}({})", their_type(send[1]), base::join(types));
  }

  int their_constant(const std::string& name) const {
    const std::string words = " " + name + " = ";
    const std::string shift = find(words, R"(<< (\d+))");
    return std::stoi(find(words, R"(= (\d+))")) << (shift.empty() ? 0 : std::stoi(shift));
  }

 private:
  std::vector<std::string> lines_;
};

TEST_F(MetalCpp, HasEachSelectorWithOurSignature) {
#define CHECK_MESSAGE(member, receiver, selector, signature) \
  EXPECT_EQ(signature_of(std::add_pointer_t<signature>{}), their_signature(#receiver, selector)) << (selector);
  ANYDEV_METAL_MESSAGES(CHECK_MESSAGE)
  EXPECT_EQ(their_signature("Buffer", "commit"), "") << "another class's";
  EXPECT_EQ(their_signature("Device", "newBufferWithLength:option:"), "") << "misspelt";
}

TEST_F(MetalCpp, HasOurConstantsAndStructs) {
#define CHECK_VALUE(name, vendor_name, value) EXPECT_EQ(name, their_constant(#vendor_name)) << #vendor_name;
  ANYDEV_METAL_CONSTANTS(CHECK_VALUE)
  EXPECT_NE(find("UInteger width;", R"((width;\s+NS::UInteger height;\s+NS::UInteger depth;\s+\}))", 4), "");
  EXPECT_NE(find("UInteger location;", R"((location;\s+UInteger length;\s+\}))", 3), "");
  EXPECT_EQ(find("using UInteger", "= (.*);"), "std::uintptr_t");
}

template <class Result, class... Parameter>
bool is_owned(Result (* /*method*/)(Parameter...)) {
  return std::is_same_v<Result, Owned>;
}

// Apple's rule goes by the selector's first word. "copyFromBuffer:..." gives no object.
TEST(MetalMessages, GiveOwnershipByCocoasRule) {
  const std::regex owning("(alloc|new|copy(?!FromBuffer)|mutableCopy|init|retain)([A-Z:].*)?");
#define CHECK_OWNERSHIP(member, receiver, selector, signature) \
  EXPECT_EQ(is_owned(std::add_pointer_t<signature>{}), std::regex_match(selector, owning)) << (selector);
  ANYDEV_METAL_MESSAGES(CHECK_OWNERSHIP)
}

}  // namespace
}  // namespace anydev::drivers::metal
