#include <fmt/core.h>

#include <ostream>

#include <anydev/device/value.hpp>
#include <anydev/error.hpp>

#include "base/text.hpp"
#include "device/name.hpp"

namespace anydev {

Device Device::parse(std::string_view text) {
  const auto name = parse_device_name(base::folded(text));
  if (!name) {
    throw Error(Reason::invalid_argument, base::quote(text) + " is not a device name, such as cpu, cuda:0 or vulkan:0",
                "for a request such as auto, gpu or cuda, use select");
  }
  if (const auto device = to_device(*name)) return *device;
  throw Error({Reason::no_such_device, base::quote(text) + " has an index that no device can have"},
              name->family.runtime, 0, std::nullopt);
}

Device Device::from_id(DeviceId id) {
  if (!name_of(id)) {
    throw Error(Reason::invalid_argument,
                fmt::format("no device has the type id {:#04x} and the index id {}", id.type_id, id.index_id));
  }
  Device device;
  device.id_ = {static_cast<std::uint16_t>(id.type_id & ~DeviceId::outer_mask), id.index_id};
  return device;
}

std::string Device::to_string() const { return anydev::to_string(name_of(*this)); }

GraphicsApi Device::api() const { return family_of(*this).api; }

Kind Device::kind() const { return name_of(*this).kind; }

std::ostream& operator<<(std::ostream& stream, Device device) { return stream << device.to_string(); }

}  // namespace anydev
