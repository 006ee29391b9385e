#include "runtime/fault.hpp"

#include <fmt/format.h>

#include <memory>
#include <tuple>

#include "ir/print.hpp"

namespace anydev::runtime {

std::string describe_access(const ir::Signature& kernel, std::uint32_t site, std::uint64_t index) {
  const ir::Site& access = kernel.sites.at(site);
  const ir::Memory& memory = kernel.memories.at(access.memory);
  const char* verb = access.op == ir::Op::load ? "read" : access.op == ir::Op::store ? "wrote" : "updated";
  const std::string array = memory.space == ir::Space::buffer   ? fmt::format("argument {}", memory.position)
                            : memory.space == ir::Space::shared ? "a shared array"
                                                                : "a local array";
  const std::string subscript =
      ir::is_signed(access.index_type) ? std::to_string(static_cast<std::int64_t>(index)) : std::to_string(index);
  if (memory.shaped) return fmt::format("{} an element of {}", verb, array);
  return fmt::format("{} element {} of {}", verb, subscript, array);
}

Error out_of_range(const ir::Signature& kernel, std::uint32_t site, std::uint64_t index, std::uint64_t length,
                   const std::string& thread) {
  const bool shaped = kernel.memories.at(kernel.sites.at(site).memory).shaped;
  return {Reason::kernel_fault,
          fmt::format("kernel {:?} {}{}, at {}{}", kernel.name, describe_access(kernel, site, index),
                      shaped ? " outside its shape" : fmt::format(", which has {}", length),
                      ir::to_string(kernel.sites.at(site).where), thread.empty() ? "" : ", in " + thread),
          shaped ? "keep each index within the size of its axis"
                 : "guard the access, as in k::exit_if(i >= x.size()); a grid is rounded up to whole blocks"};
}

Error out_of_range(const ir::Signature& kernel) {
  return {Reason::kernel_fault, fmt::format("kernel {:?} made an access out of range", kernel.name),
          "run the program with ANYDEV_CHECK=1, or on the device \"cpu\", to see the line and the index"};
}

std::uint64_t length_of(const ir::Signature& kernel, std::uint32_t memory, const Dispatch& dispatch) {
  return memory < dispatch.buffers.size() ? dispatch.buffers[memory].count : kernel.memories[memory].count;
}

void PendingFault::record(const Error& fault) {
  auto copy = std::make_unique<Error>(fault);
  if (Error* none = nullptr; fault_.compare_exchange_strong(none, copy.get())) std::ignore = copy.release();
}

void PendingFault::throw_if_any() {
  if (fault_ == nullptr) return;
  if (const std::unique_ptr<Error> fault{fault_.exchange(nullptr)}) throw Error(*fault);
}

}  // namespace anydev::runtime
