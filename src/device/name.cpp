#include "device/name.hpp"

#include <fmt/core.h>

#include <array>
#include <limits>

#include "base/text.hpp"

namespace anydev {
namespace {

using Type = Kind::Type;

// Every form of name that there is, with its `type_id`.
struct Form {
  Runtime runtime;
  Type type;
  std::uint16_t type_id;

  bool carries_api() const { return runtime == Runtime::wgpu && type != Type::existing; }
  bool has_index() const { return runtime != Runtime::cpu && type != Type::software; }
  std::size_t largest_index() const { return !has_index() ? 0 : carries_api() ? max_adapter_index : 0xFFFF; }
};

constexpr auto forms = std::to_array<Form>({
    {Runtime::cuda, Type::any, 0x00},
    {Runtime::hip, Type::any, 0x20},
    {Runtime::metal, Type::any, 0x40},
    {Runtime::metal, Type::discrete, 0x41},
    {Runtime::metal, Type::integrated, 0x42},
    {Runtime::metal, Type::existing, 0x43},
    {Runtime::wgpu, Type::discrete, 0x60},
    {Runtime::wgpu, Type::integrated, 0x61},
    {Runtime::wgpu, Type::virtual_gpu, 0x62},
    {Runtime::wgpu, Type::software, 0x63},
    {Runtime::wgpu, Type::any, 0x64},
    {Runtime::wgpu, Type::existing, 0x65},
    {Runtime::wgpu, Type::other, 0x66},
    {Runtime::cpu, Type::any, 0x80},
});

constexpr std::size_t api_stride = max_adapter_index + 1;

std::string_view type_word(Type type) {
  constexpr std::array words{"", "discrete", "integrated", "virtual", "software", "other", "existing"};
  return words.at(static_cast<std::size_t>(type));
}

}  // namespace

bool Family::overlaps(Family other) const {
  return runtime == other.runtime &&
         (api == other.api || api == GraphicsApi::automatic || other.api == GraphicsApi::automatic);
}

std::string_view to_string(Family family) {
  return family.runtime == Runtime::wgpu ? to_string(family.api) : to_string(family.runtime);
}

std::string to_string(const DeviceName& name) {
  std::string text(to_string(name.family));
  if (name.kind.type() != Type::any) text += fmt::format(":{}", type_word(name.kind.type()));
  if (Form{name.family.runtime, name.kind.type(), 0}.has_index()) text += fmt::format(":{}", name.kind.index());
  return text;
}

std::optional<Family> parse_family(std::string_view text) {
  if (const auto runtime = base::enum_named(text, Runtime::cpu)) return Family{*runtime};
  if (const auto api = base::enum_named(text, GraphicsApi::webgpu)) return Family{Runtime::wgpu, *api};
  return std::nullopt;
}

std::optional<std::size_t> parse_index(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  return base::parse_unsigned(text).value_or(std::numeric_limits<std::size_t>::max());
}

std::optional<DeviceName> parse_device_name(std::string_view text) {
  const auto parts = base::split(text, ':');
  const auto family = parse_family(parts.front());
  if (!family) return std::nullopt;

  for (const Form& form : forms) {
    if (form.runtime != family->runtime || (family->api != GraphicsApi::automatic && !form.carries_api())) continue;
    const bool has_word = form.type != Type::any;
    if (parts.size() != 1U + (has_word ? 1 : 0) + (form.has_index() ? 1 : 0)) continue;
    if (has_word && parts[1] != type_word(form.type)) continue;
    if (const auto index = form.has_index() ? parse_index(parts.back()) : 0) {
      return DeviceName{*family, {form.type, *index}};
    }
  }
  return std::nullopt;
}

Family family_of(Device device) { return name_of(device).family; }

DeviceName name_of(Device device) { return name_of(device.id()).value(); }

std::optional<DeviceName> name_of(DeviceId id) {
  for (const Form& form : forms) {
    if (form.type_id != (id.type_id & ~DeviceId::outer_mask)) continue;
    const std::size_t api = form.carries_api() ? id.index_id / api_stride : 0;
    const std::size_t index = form.carries_api() ? id.index_id % api_stride : id.index_id;
    if (api <= static_cast<std::size_t>(GraphicsApi::webgpu) && index <= form.largest_index()) {
      return DeviceName{{form.runtime, static_cast<GraphicsApi>(api)}, {form.type, index}};
    }
  }
  return std::nullopt;
}

std::optional<Device> to_device(const DeviceName& name) {
  for (const Form& form : forms) {
    if (form.runtime != name.family.runtime || form.type != name.kind.type()) continue;
    if (name.kind.index() > form.largest_index() || name.family.api > GraphicsApi::webgpu) break;
    const std::size_t offset = form.carries_api() ? static_cast<std::size_t>(name.family.api) * api_stride : 0;
    return Device::from_id({form.type_id, static_cast<std::uint16_t>(offset + name.kind.index())});
  }
  return std::nullopt;
}

}  // namespace anydev
