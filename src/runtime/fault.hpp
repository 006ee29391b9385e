#pragma once

#include <atomic>
#include <cstdint>

#include <anydev/error.hpp>

#include "ir/kernel.hpp"
#include "runtime/backend.hpp"

namespace anydev::runtime {

/// Such as "wrote element 7 of argument 2". `index` is the subscript widened to 64 bits.
std::string describe_access(const ir::Signature& kernel, std::uint32_t site, std::uint64_t index);

/// The `kernel_fault` for an access at `site` to an array of this length, by `thread` if that is known.
Error out_of_range(const ir::Signature& kernel, std::uint32_t site, std::uint64_t index, std::uint64_t length,
                   const std::string& thread = {});

/// The same, from a device that records only that it happened.
Error out_of_range(const ir::Signature& kernel);

/// The elements in one of a kernel's memories during a dispatch.
std::uint64_t length_of(const ir::Signature& kernel, std::uint32_t memory, const Dispatch& dispatch);

/// Keeps the first fault until a wait reports it.
class PendingFault {
 public:
  ~PendingFault() { delete fault_.load(); }

  void record(const Error& fault);
  void throw_if_any();

 private:
  /// Owned. It has no lock, which a forked child could inherit.
  std::atomic<Error*> fault_{nullptr};
};

}  // namespace anydev::runtime
