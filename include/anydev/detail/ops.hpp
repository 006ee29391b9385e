#pragma once

// The vocabulary of the kernel IR. It is in a public header only because the language's templates name it.

#include <cstdint>

namespace anydev::ir {

inline constexpr std::uint32_t most_buffers = 64;
inline constexpr std::uint32_t most_scalar_bytes = 2048;
inline constexpr std::uint32_t most_config_bytes = 16 << 10;

/// A place in the user's source. As a default argument it is the place of the call.
struct Location {
  const char* file;
  int line;

  static constexpr Location here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

/// The 8- and 16-bit types are only stored, selected, shuffled and converted: arithmetic is on 32 bits or more.
enum class Type : std::uint8_t { none, boolean, i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64 };

enum class Space : std::uint8_t { buffer, shared, local };

// Operands are in parentheses. `immediate`, `memory` and `link` are fields of the instruction.
enum class Op : std::uint8_t {
  // Leaves.
  constant,     // immediate: the bits
  argument,     // immediate: byte offset among the scalar arguments
  thread_rank,  // the thread's number in its block, x fastest
  block_index,  // immediate: axis
  block_count,  // immediate: axis
  length,       // the elements in `memory`

  // Arithmetic. Integers wrap, shift counts are taken modulo the width, x / 0 is x and x % 0 is 0.
  // On floats, an immediate of 1 asks for `FloatMode::strict` whatever the kernel's mode.
  neg,
  abs,
  bit_not,
  sqrt,
  floor,
  ceil,
  trunc,
  rint,
  popcount,
  leading_zeros,
  trailing_zeros,
  cast,  // float to integer saturates, and NaN gives 0; f16 and bf16 convert only to and from f32
  bit_cast,
  add,
  sub,
  mul,
  div,
  rem,
  min,  // a NaN loses to a number
  max,
  bit_and,
  bit_or,
  bit_xor,
  shl,
  shr,
  eq,
  ne,
  lt,
  le,
  fma,     // fused where the device can
  scale,   // (x, n): x times two to the whole number n, both f32; only where the device has an instruction for it
  select,  // (condition, if true, if false)
  math,    // immediate: MathFunction

  // Memory. immediate: the field's byte offset in the element.
  load,              // (index)
  store,             // (index, value)
  atomic,            // (index, value); `combine` says how
  exchange,          // (index, value)
  compare_exchange,  // (index, value, expected)
  barrier,
  fence,  // immediate: 0 for the block, 1 for the device
  print,  // (values...); immediate: which of the kernel's messages

  // Across a warp. Threads that have exited, or lie past the block's end, give zero to a shuffle and nothing to the
  // rest.
  shuffle,      // (value, lane modulo 32)
  ballot,       // (condition)
  warp_reduce,  // (value); `combine` joins neighbours, then pairs of them, and so on
  warp_scan,    // (value); inclusive: at each size 2, 4, ... a run's upper half takes in its lower half's total

  // On the matrix units, for a whole warp, and only where the device has them. A word is two 16-bit floats, and threads
  // hold words and sums as NVIDIA's m16n8k16 product does. Each has four results, and so four instructions in a row.
  // immediate: which result, plus `matrix_variant` for a transposing load or a product of bf16.
  matrix_load,     // (index in the shared array `memory` of this lane's row of 8, which is in range and aligned)
  matrix_product,  // (4 words of the left side, 2 of the right, 4 sums)
  // On the matrix units, for the whole block in groups of four warps, straight from two swizzled tiles. A group makes
  // 64 rows, and each of a thread's sums has an instruction. immediate: a `GroupProduct`.
  group_product,  // (index in `memory` of the group's first row, index of the first column in the right tile, the sum)

  // Copies of 16 bytes from a buffer to a shared array that go on behind the thread, only where the device has them.
  start_copy,  // (index in the buffer `memory`, index in the shared array `immediate`, whether to read or give zeros);
               // both are in range and aligned, and the store's site follows the load's
  end_batch,   // of the copies started since the last one
  await_copies,  // immediate: how many of the latest batches may go on

  // The traced form's variables and statements. Each region runs to its `end`.
  variable,  // (initial value)
  get,       // (variable)
  set,       // (variable, value)
  declare,   // the local array `memory` lives from here
  if_,       // (condition)
  else_,
  loop,
  for_range,  // (first, end, step); its value is the counter, which never wraps
  break_if,   // (condition); link: the loop
  continue_if,
  exit_if,
  end,  // link: the opening instruction

  // The SSA form's control flow.
  scope,   // left only by `leave`; its results are the `phi`s after its end
  repeat,  // starts again at its end; its `phi`s come first in it
  leave,   // (condition); link: the scope; immediate: which of that scope's leaves this is
  phi,     // link: a scope (a value for each leave) or a repeat (first value, next value)
};

inline constexpr std::uint64_t matrix_variant = 4;
inline constexpr std::uint32_t copy_bytes = 16;

enum class MathFunction : std::uint8_t {
  exp,
  exp2,
  expm1,
  log,
  log2,
  log10,
  log1p,
  pow,
  rsqrt,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  sinh,
  cosh,
  tanh,
  erf,
  erfc,
};

}  // namespace anydev::ir
