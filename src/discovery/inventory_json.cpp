#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <set>

#include <anydev/device/inventory.hpp>

#include "base/text.hpp"
#include "device/name.hpp"
#include "discovery/json.hpp"
#include "discovery/limits.hpp"

namespace anydev {
namespace discovery {

Json write_problem(const Problem& problem) {
  return {{"subject", problem.subject},
          {"reason", to_string(problem.reason)},
          {"detail", problem.detail},
          {"remedy", problem.remedy},
          {"blocks_gpu", problem.blocks_gpu}};
}

std::string dump(const Json& json) { return json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace); }

}  // namespace discovery

namespace {

using namespace discovery;

constexpr unsigned format_version = 1;

Json write_dtypes(const DTypeSupport& dtypes) {
  return {{"f32", to_string(dtypes.f32)}, {"f16", to_string(dtypes.f16)}, {"bf16", to_string(dtypes.bf16)}};
}

Json write_route(const Route& route) {
  return {{"class", to_string(route.device_class)},
          {"driver", or_null(route.driver)},
          {"dtypes", write_dtypes(route.dtypes)},
          {"f64", route.features.f64},
          {"atomics64", route.features.atomics64},
          {"block_size", or_null(route.features.block_size)},
          {"shared_memory", or_null(route.features.shared_memory)},
          {"buffer_size", or_null(route.features.buffer_size)}};
}

Json write_holder(const Holder& holder) {
  return {{"pid", or_null(holder.pid)},
          {"user", or_null(holder.user)},
          {"command", or_null(holder.command)},
          {"since", holder.since ? Json(*holder.since) : Json()}};
}

Json write_device(const DeviceInfo& info) {
  const Memory& memory = info.memory;
  Json json{{"name", info.name},
            {"class", to_string(info.device_class)},
            {"uuid", or_null(info.uuid)},
            {"pci", or_null(info.pci)},
            {"memory", {{"total", or_null(memory.total)}, {"free", or_null(memory.free)}, {"shared", memory.shared}}},
            {"dtypes", write_dtypes(info.routes.at(0).dtypes)},
            {"routes", array_of(info.routes, [](const Route& route) { return route.device.to_string(); })},
            {"architecture", or_null(info.architecture)},
            {"vendor_id", or_null(info.vendor_id)},
            {"product_id", or_null(info.product_id)},
            {"gflops", or_null(info.gflops)},
            {"unavailable", info.unavailable ? write_problem(*info.unavailable) : Json()},
            {"may_be_duplicate", info.may_be_duplicate},
            {"processes", info.processes},
            {"has_unseen_user", info.has_unseen_user},
            {"holders", array_of(info.holders, write_holder)}};
  if (info.device_class == DeviceClass::cpu) {
    json["threads"] = or_null(info.threads);
    json["cores"] = or_null(info.cores);
    json["instruction_sets"] = info.instruction_sets;
  }
  for (const Route& route : info.routes) json["route_details"][route.device.to_string()] = write_route(route);
  return json;
}

Json write_driver(const DriverInfo& driver) {
  return {{"name", driver.name}, {"path", driver.path}, {"version", or_null(driver.version)}};
}

[[noreturn]] void reject(const std::string& detail) {
  throw Error(Reason::invalid_argument, detail, "save one with: anydev list --json");
}

// A value that knows its place, for messages. One that is missing reads as null.
class Field {
 public:
  Field(const Json* value, std::string path) : value_(value), path_(std::move(path)) {}

  explicit operator bool() const { return value_ != nullptr && !value_->is_null(); }

  Field operator[](const std::string& key) const {
    expect(!*this || value_->is_object(), "an object");
    const bool found = *this && value_->contains(key);
    return {found ? &value_->at(key) : nullptr, path_.empty() ? key : path_ + "." + key};
  }

  void expect(bool condition, std::string_view wanted) const {
    if (condition) return;
    const std::string found =
        value_ != nullptr ? base::printable(value_->dump(-1, ' ', true).substr(0, 60)) : "missing";
    reject(fmt::format("the inventory{} should be {}, but is {}",
                       path_.empty() ? "" : "'s " + base::printable(path_.substr(0, 200)), wanted, found));
  }

  const Field& required() const {
    expect(static_cast<bool>(*this), "given");
    return *this;
  }

  std::string raw_text() const {
    expect(!*this || value_->is_string(), "a string");
    return bounded(*this ? value_->get<std::string>() : "");
  }

  std::string text() const { return bounded(base::printable(raw_text())); }

  bool flag(bool otherwise = false) const {
    expect(!*this || value_->is_boolean(), "true or false");
    return *this ? value_->get<bool>() : otherwise;
  }

  template <class Number = std::uint64_t>
  std::optional<Number> number() const {
    if (!*this) return std::nullopt;
    // Some tools write every number as a float.
    const double real = value_->is_number() ? value_->get<double>() : -1;
    expect(real >= 0 && real == std::floor(real), "a whole number, from 0");
    expect(real < std::ldexp(1.0, std::numeric_limits<Number>::digits), "a smaller number");
    return value_->get<Number>();
  }

  template <class Enum>
  Enum word(Enum last, std::string_view wanted) const {
    const auto value = base::enum_named(base::folded(raw_text()), last);
    expect(value.has_value(), wanted);
    return *value;
  }

  std::vector<Field> elements() const {
    expect(!*this || value_->is_array(), "a list");
    expect_few();
    std::vector<Field> fields;
    for (std::size_t at = 0; *this && at < value_->size(); ++at) {
      fields.emplace_back(&value_->at(at), fmt::format("{}[{}]", path_, at));
    }
    return fields;
  }

  std::vector<std::string> keys() const {
    expect(!*this || value_->is_object(), "an object");
    expect_few();
    std::vector<std::string> names;
    if (!*this) return names;
    for (auto member = value_->begin(); member != value_->end(); ++member) names.push_back(member.key());
    return names;
  }

 private:
  std::string bounded(std::string text) const {
    if (text.size() > longest_text) expect(false, fmt::format("at most {} bytes long", longest_text));
    return text;
  }

  void expect_few() const {
    if (*this && value_->size() > longest_list) expect(false, fmt::format("of at most {} entries", longest_list));
  }

  const Json* value_;
  std::string path_;
};

DeviceClass read_class(const Field& field) {
  return field.word(DeviceClass::software, "discrete, integrated, virtual, other, cpu or software");
}

DTypeSupport read_dtypes(const Field& field) {
  const auto read = [&](const char* name, Support otherwise) {
    return field[name] ? field[name].word(Support::emulated, "native, slow or emulated") : otherwise;
  };
  return {read("f32", Support::native), read("f16", Support::emulated), read("bf16", Support::emulated)};
}

Problem read_problem(const Field& field) {
  return {field["subject"].required().text(), field["reason"].word(Reason::kernel_fault, "a reason, such as no_driver"),
          field["detail"].text(), field["remedy"].text(), field["blocks_gpu"].flag()};
}

Holder read_holder(const Field& field) {
  Holder holder{field["pid"].number<std::uint32_t>(), field["user"].text(), field["command"].text(), {}};
  holder.since = field["since"].number<std::int64_t>();
  return holder;
}

// An inventory written by hand may leave the details out.
Route read_route(const Field& name, const Field& owner, bool is_first) {
  const auto parts = parse_device_name(base::folded(name.raw_text()));
  const auto device = parts ? to_device(*parts) : std::nullopt;
  name.expect(device && parts->kind.type() == Kind::Type::any && parts->family != Family{Runtime::wgpu},
              "a route, such as cuda:0, vulkan:0 or cpu");

  const Field details = owner["route_details"][device->to_string()];
  const bool has_64_bits = device->is_cuda() || device->is_hip() || device->is_cpu();
  return {
      .device = *device,
      .device_class = read_class(details["class"] ? details["class"] : owner["class"]),
      .dtypes = read_dtypes(details["dtypes"] && !(is_first && owner["dtypes"]) ? details["dtypes"] : owner["dtypes"]),
      .features = {details["f64"].flag(has_64_bits), details["atomics64"].flag(has_64_bits),
                   details["block_size"].number(), details["shared_memory"].number(), details["buffer_size"].number()},
      .driver = details["driver"].text()};
}

DeviceInfo read_device(const Field& field, std::set<Device>& taken) {
  DeviceInfo info;
  info.name = field["name"].required().text();
  info.device_class = read_class(field["class"]);
  info.uuid = field["uuid"].text();
  info.pci = field["pci"].text();
  info.vendor_id = field["vendor_id"].number<std::uint32_t>();
  info.product_id = field["product_id"].number<std::uint32_t>();
  info.architecture = field["architecture"].text();
  info.memory = {field["memory"]["total"].number(), field["memory"]["free"].number(), field["memory"]["shared"].flag()};
  info.gflops = field["gflops"].number();
  info.may_be_duplicate = field["may_be_duplicate"].flag();
  if (field["unavailable"]) info.unavailable = read_problem(field["unavailable"]);
  for (const Field& id : field["processes"].elements())
    info.processes.push_back(*id.required().number<std::uint32_t>());
  info.has_unseen_user = field["has_unseen_user"].flag();
  for (const Field& holder : field["holders"].elements()) info.holders.push_back(read_holder(holder));
  info.threads = field["threads"].number<std::uint32_t>();
  info.cores = field["cores"].number<std::uint32_t>();
  for (const Field& name : field["instruction_sets"].elements()) info.instruction_sets.push_back(name.text());

  for (const Field& name : field["routes"].elements()) {
    const Route& route = info.routes.emplace_back(read_route(name, field, info.routes.empty()));
    name.expect(taken.insert(route.device).second, "a route that no other device has");
    if (taken.size() > most_routes) reject(fmt::format("the inventory has over {} routes", most_routes));
    name.expect(route.device.is_cpu() == (info.device_class == DeviceClass::cpu), "a route of the device's class");
  }
  field["routes"].expect(!info.routes.empty(), "a list of at least one route");
  return info;
}

Json parse_bounded(std::string_view text) {
  if (text.size() > largest_inventory) reject("the inventory is over " + base::format_bytes(largest_inventory));
  std::size_t values = 0;
  const auto bound = [&](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (depth > deepest_nesting || ++values > most_values) {
      reject(fmt::format("the inventory has over {} values or over {} levels", most_values, deepest_nesting));
    }
    return true;
  };
  try {
    return Json::parse(text, bound, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view words = error.what();
    reject("the inventory is not JSON in UTF-8: " + base::printable(words.substr(words.find("] ") + 2, 200)));
  }
}

}  // namespace

std::string to_json(const Inventory& inventory) {
  return dump({{"format", format_version},
               {"devices", array_of(inventory.devices, write_device)},
               {"problems", array_of(inventory.problems, write_problem)},
               {"linked", names_of(inventory.linked)},
               {"drivers", array_of(inventory.drivers, write_driver)},
               {"variables", inventory.variables},
               {"local_rank", or_null(inventory.local_rank)},
               {"notes", inventory.notes}});
}

Inventory parse_inventory(std::string_view json) {
  const Json document = parse_bounded(json);
  const Field root(&document, "");
  root["format"].expect(root["format"].number() == format_version, "1, the format that this version reads");

  Inventory inventory;
  std::set<Device> taken;
  for (const Field& field : root["devices"].required().elements())
    inventory.devices.push_back(read_device(field, taken));
  for (const Field& field : root["problems"].elements()) inventory.problems.push_back(read_problem(field));
  for (const Field& field : root["linked"].elements())
    inventory.linked.push_back(field.word(Runtime::cpu, "a runtime"));
  if (!root["linked"]) inventory.linked = {Runtime::cuda, Runtime::hip, Runtime::metal, Runtime::wgpu, Runtime::cpu};
  for (const Field& field : root["drivers"].elements()) {
    inventory.drivers.push_back({field["name"].text(), field["path"].text(), field["version"].text()});
  }
  for (const std::string& name : root["variables"].keys()) {
    inventory.variables[base::printable(name)] = root["variables"][name].raw_text();
  }
  inventory.local_rank = root["local_rank"].number<std::uint32_t>();
  for (const Field& field : root["notes"].elements()) inventory.notes.push_back(field.text());
  return inventory;
}

}  // namespace anydev
