#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <vector>

#include <anydev/device/info.hpp>

// What the inventory's and the report's JSON share.
namespace anydev::discovery {

using Json = nlohmann::ordered_json;

/// What is unknown is null.
inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class Number>
Json or_null(const std::optional<Number>& number) {
  return number ? Json(*number) : Json();
}

template <class Range, class Write>
Json array_of(const Range& range, Write write) {
  Json array = Json::array();
  for (const auto& element : range) array.push_back(write(element));
  return array;
}

template <class Range>
Json names_of(const Range& range) {
  return array_of(range, [](auto value) { return to_string(value); });
}

Json write_problem(const Problem& problem);

/// In ASCII, so that no character of a name or a variable can steer a terminal. Bytes that are not UTF-8 are replaced.
std::string dump(const Json& json);

}  // namespace anydev::discovery
