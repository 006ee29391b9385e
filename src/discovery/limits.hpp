#pragma once

#include <cstddef>

// The most that an inventory may hold, from a file or from the helper. They also bound the work of a choice.
namespace anydev::discovery {

inline constexpr std::size_t largest_inventory = std::size_t{4} << 20U;
inline constexpr int deepest_nesting = 16;
/// Keys and brackets count too.
inline constexpr std::size_t most_values = 50'000;
/// Of all devices together. Each is a candidate for each item of a request.
inline constexpr std::size_t most_routes = 512;
/// Of problems, variables, a card's processes, and so on.
inline constexpr std::size_t longest_list = 1024;
/// In bytes; also of an environment variable. A mask of 256 UUIDs fits.
inline constexpr std::size_t longest_text = 16384;

}  // namespace anydev::discovery
