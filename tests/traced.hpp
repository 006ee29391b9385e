#pragma once

#include <cstdint>

#include <anydev/kernel.hpp>
#include <anydev/lang.hpp>

#include "lang/tracer.hpp"

namespace anydev {

namespace k = lang;

/// The traced IR of a kernel that has no `Config`.
ir::Kernel traced(auto body, std::uint32_t block = 64, KernelOptions options = {}) {
  return lang::trace(Kernel("sample", body, options).definition(), nullptr, {.block = {block, 1, 1}});
}

}  // namespace anydev
