#pragma once

#include <memory>

#include <anydev/client.hpp>

#include "client/program_table.hpp"
#include "runtime/backend.hpp"

namespace anydev::detail {

/// What the copies of a `Client` share.
class ClientState {
 public:
  ClientState(Device opened, std::unique_ptr<runtime::Backend> runtime)
      : device(opened), backend(std::move(runtime)), programs(*backend) {}

  const Device device;
  const std::unique_ptr<runtime::Backend> backend;
  ProgramTable programs;
};

/// The memory behind a `Buffer` that is not empty. It keeps its client open.
class Allocation {
 public:
  Allocation(std::shared_ptr<ClientState> client, std::size_t size, const void* initial)
      : owner(std::move(client)), bytes(size), memory(owner->backend->allocate(size, initial)) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() { owner->backend->release(memory, bytes); }

  const std::shared_ptr<ClientState> owner;
  const std::size_t bytes;
  const runtime::MemoryHandle memory;  // NOLINT(misc-misplaced-const): the handle is what is constant.
};

inline Client make_client(Device device, std::unique_ptr<runtime::Backend> backend) {
  return Client(std::make_shared<ClientState>(device, std::move(backend)));
}

}  // namespace anydev::detail
