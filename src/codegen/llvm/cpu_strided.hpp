#pragma once

// Moves lanes that are evenly spaced in memory, a vector at a time.

#include "codegen/llvm/cpu_site.hpp"

namespace anydev::codegen {

/// Writes the way that stores whole cache lines without reading them first, which saves a third of a copy's traffic.
void try_streaming(AccessSite& site);

/// Writes the way for a load or a store whose index does not vary, and tells whether there is one.
bool try_linear(AccessSite& site);

/// Writes the way for an index that cannot be proved to stay near its neighbours', as many do: one that is clamped to
/// an image's edge, halved, or the remainder of a division.
void try_nearby(AccessSite& site, bool mostly_equal);

}  // namespace anydev::codegen
