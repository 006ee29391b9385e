#pragma once

#include <span>

#include "conformance/random/plan.hpp"
#include "conformance/random/term.hpp"

namespace anydev::testing::random {

/// Traces a random kernel whose results the language defines to the bit: it ends, it has no race, and its threads agree
/// about barriers and warp operations. Each thread leaves a checksum of values that it saw in `checksums`.
void write_kernel(Plan& plan, std::vector<Term> arguments, std::span<const trace::Handle> buffers,
                  const lang::Out<std::uint32_t>& checksums);

}  // namespace anydev::testing::random
