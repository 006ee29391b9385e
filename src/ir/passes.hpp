#pragma once

#include "ir/kernel.hpp"

namespace anydev::ir {

/// Throws `invalid_kernel` unless regions nest, every operand is in scope and types agree. Either form.
void verify(const Kernel& kernel);

/// Drops values that nothing uses. Either form. In the traced form that includes loads; from then on a load counts as
/// used, since it may fault.
void remove_dead_code(Kernel& kernel, bool keep_loads);

/// The traced form in SSA form, inside one outermost scope: constants folded, repeats of a value merged, short loops
/// unrolled, local arrays with constant indices turned into values, and accesses marked where they are in range.
/// Throws `invalid_kernel` if the result is past a limit even with no loop unrolled and every array in memory.
Kernel optimize(const Kernel& traced);

/// Whether a traced kernel works by the rows of its block, and has no warps for padding to break up.
bool can_pad_rows(const Kernel& traced);
/// The same work in a block with longer rows, whose extra threads exit at once.
Kernel pad_rows(const Kernel& traced, std::uint32_t row_length);

}  // namespace anydev::ir
