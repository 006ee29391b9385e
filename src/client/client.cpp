#include <fmt/format.h>

#include <cstdint>

#include <anydev/client.hpp>

#include "client/state.hpp"
#include "ir/print.hpp"

namespace anydev {
namespace {

using detail::Allocation;

runtime::MemoryHandle memory_of(const Allocation* allocation, const detail::ClientState& client) {
  if (allocation == nullptr) return nullptr;
  if (allocation->owner.get() == &client) return allocation->memory;
  throw Error(Reason::invalid_argument,
              fmt::format("a buffer of another client, on {}, is used on {}", allocation->owner->device.to_string(),
                          client.device.to_string()),
              "download it with its own client and upload it with this one");
}

void require_size(const Allocation* allocation, std::size_t bytes) {
  const std::size_t held = allocation != nullptr ? allocation->bytes : 0;
  if (held != bytes)
    throw Error(Reason::invalid_argument, fmt::format("the buffer has {} bytes, and the host's data {}", held, bytes));
}

/// A kernel that counts in 32 bits must not meet anything that would wrap.
void require_counts_fit(const ir::Signature& kernel, const detail::Grid& grid,
                        std::span<const runtime::Binding> buffers) {
  for (std::size_t axis = 0; kernel.needs_32_bit_grid && axis < 3; ++axis) {
    if (const std::uint64_t threads = std::uint64_t{grid.blocks.at(axis)} * grid.block.at(axis); threads > UINT32_MAX) {
      throw Error(Reason::invalid_argument,
                  fmt::format("kernel {:?} numbers its threads in 32 bits, and the grid has {}", kernel.name, threads),
                  "use k::global_id64() and k::global_size64()");
    }
  }
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].count <= UINT32_MAX || !kernel.memories[i].short_length) continue;
    throw Error(Reason::invalid_argument,
                fmt::format("kernel {:?} reads the size of argument {} in 32 bits, and it has {} elements", kernel.name,
                            kernel.memories[i].position, buffers[i].count),
                "use size64()");
  }
}

}  // namespace

void detail::throw_argument_out_of_range(std::uint32_t position) {
  throw Error(Reason::invalid_argument,
              fmt::format("the value of argument {} does not fit the kernel parameter's integer type", position),
              "give the parameter a wider or a signed type");
}

Device Client::device() const { return state_->device; }

const Properties& Client::properties() const { return state_->backend->properties(); }

std::shared_ptr<Allocation> Client::allocate(std::size_t count, std::size_t element_size, const void* data) const {
  if (count == 0) return nullptr;
  if (count > PTRDIFF_MAX / element_size) {
    throw Error(Reason::out_of_memory,
                fmt::format("{} elements of {} bytes are more than can be addressed", count, element_size));
  }
  return std::make_shared<Allocation>(state_, count * element_size, data);
}

void Client::write(const Allocation* allocation, std::span<const std::byte> data) const {
  require_size(allocation, data.size());
  if (allocation != nullptr) state_->backend->write(memory_of(allocation, *state_), data);
}

void Client::read(const Allocation* allocation, std::span<std::byte> data) const {
  require_size(allocation, data.size());
  wait();
  if (allocation != nullptr) state_->backend->read(memory_of(allocation, *state_), data);
}

void Client::wait() const { state_->backend->wait(); }

void Client::launch_packed(const detail::KernelDefinition& kernel, const Launch& launch,
                           const detail::Arguments& arguments) const {
  const detail::Grid grid = detail::resolve(launch, properties());
  std::array<runtime::Binding, detail::most_buffers> storage;
  const std::span bindings = std::span(storage).first(arguments.buffers.size());
  for (std::size_t i = 0; i < bindings.size(); ++i)
    bindings[i] = {memory_of(arguments.buffers[i].allocation, *state_), arguments.buffers[i].count};

  const runtime::Program& program = state_->programs.find({kernel, grid.block, arguments.config});
  if (grid.empty()) return;
  require_counts_fit(program.signature(), grid, bindings);
  state_->backend->launch(program, {grid.blocks, bindings, arguments.scalars});
}

Listing Client::inspect_packed(const detail::KernelDefinition& kernel, const Launch& launch,
                               const detail::Arguments& arguments) const {
  const ir::Kernel traced =
      state_->programs.trace({kernel, detail::resolve(launch, properties()).block, arguments.config});
  Listing listing;
  listing.traced_ir = ir::to_string(traced);
  state_->backend->list(traced, listing);
  return listing;
}

}  // namespace anydev
