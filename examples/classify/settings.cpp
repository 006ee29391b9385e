#include "settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "files.hpp"

using nlohmann::json;

namespace {

constexpr int longest_side = 8192;

std::string describe(const json& value) {
  const bool plain = value.size() <= 4 && std::ranges::all_of(value, &json::is_primitive);
  return plain ? value.dump() : fmt::format("an {} of {} items", value.type_name(), value.size());
}

}  // namespace

Settings Settings::read(const std::filesystem::path& file) try {
  const MappedFile mapped(file);
  json object = parse_json(mapped, mapped.bytes());
  if (!object.is_object()) throw ModelError(file, "it should hold a JSON object");
  return {file, std::move(object)};
} catch (const json::exception& error) {
  const std::string message = error.what();
  throw ModelError(file, "it is not JSON in UTF-8:" + message.substr(message.find(']') + 1, 300));
}

Settings::Settings(std::filesystem::path file, json object, std::string within)
    : file_(std::move(file)), object_(std::move(object)), within_(std::move(within)) {}

void Settings::add_defaults(const json& defaults) {
  for (const auto& [key, value] : defaults.items()) {
    if (!has(key)) object_[key] = value;
  }
}

bool Settings::has(const std::string& key) const { return object_.contains(key) && !object_[key].is_null(); }

std::vector<std::string> Settings::keys() const {
  std::vector<std::string> keys;
  for (const auto& item : object_.items()) keys.push_back(item.key());
  return keys;
}

const json& Settings::operator[](const std::string& key) const {
  if (!has(key)) throw ModelError(file_, fmt::format("\"{}{}\" is missing", within_, key));
  return object_[key];
}

void Settings::refuse(const std::string& key, const std::string& expected) const {
  throw ModelError(file_, fmt::format("\"{}{}\" is {}, but {}", within_, key, describe((*this)[key]), expected));
}

bool Settings::flag(const std::string& key) const {
  if (!(*this)[key].is_boolean()) refuse(key, "should be true or false");
  return object_[key];
}

double Settings::number(const std::string& key) const {
  if (!(*this)[key].is_number()) refuse(key, "should be a number");
  return object_[key];
}

int Settings::count(const std::string& key, int least, int most) const {
  const double value = number(key);
  if (value < least || value > most || value != static_cast<int>(value)) {
    refuse(key, fmt::format("should be a whole number from {} to {}", least, most));
  }
  return static_cast<int>(value);
}

std::string Settings::text(const std::string& key) const {
  if (!(*this)[key].is_string()) refuse(key, "should be text");
  return object_[key];
}

Settings Settings::object(const std::string& key) const {
  if (!(*this)[key].is_object()) refuse(key, "should be an object");
  return {file_, object_[key], within_ + key + "."};
}

Size Settings::size(const std::string& key) const {
  const json& value = (*this)[key];
  if (value.is_number()) return {count(key, 1, longest_side), count(key, 1, longest_side)};
  const bool pair = value.is_array() && value.size() == 2;
  if (!pair && !value.contains("height")) refuse(key, "should be a number, or a height and a width");
  const Settings sides =
      pair ? Settings(file_, {{"height", value[0]}, {"width", value[1]}}, within_ + key + ".") : object(key);
  return {.width = sides.count("width", 1, longest_side), .height = sides.count("height", 1, longest_side)};
}

std::vector<double> Settings::per_channel(const std::string& key, int channels) const {
  const json& value = (*this)[key];
  if (value.is_number()) return std::vector<double>(channels, value);
  if (!value.is_array() || std::ssize(value) != channels || !std::ranges::all_of(value, &json::is_number)) {
    refuse(key, fmt::format("should be a number, or a list of {}: one for each of the model's channels", channels));
  }
  return value;
}
