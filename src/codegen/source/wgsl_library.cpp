#include "codegen/source/wgsl_library.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace anydev::codegen::source {
namespace {

// Integers of up to 32 bits and halves are held as their bits in a u32, and 64-bit integers in a `wide`, low word
// first. Two are compared as scalars: NVIDIA's driver 580 has taken the wrong branch on a comparison of vectors.
constexpr std::string_view integers = R"(
fn div_u32(a: u32, b: u32) -> u32 { return a / max(b, 1u); }
fn rem_u32(a: u32, b: u32) -> u32 { return a % max(b, 1u); }
fn signed_like_i32(size: u32, model: u32) -> u32 { return select(size, 0u - size, model >= 0x80000000u); }
fn abs_i32(a: u32) -> u32 { return signed_like_i32(a, a); }
fn div_i32(a: u32, b: u32) -> u32 { return signed_like_i32(div_u32(abs_i32(a), abs_i32(b)), a ^ b); }
fn rem_i32(a: u32, b: u32) -> u32 { return signed_like_i32(rem_u32(abs_i32(a), abs_i32(b)), a); }
fn min_i32(a: u32, b: u32) -> u32 { return bitcast<u32>(min(bitcast<i32>(a), bitcast<i32>(b))); }
fn max_i32(a: u32, b: u32) -> u32 { return bitcast<u32>(max(bitcast<i32>(a), bitcast<i32>(b))); }
fn shr_i32(a: u32, b: u32) -> u32 { return bitcast<u32>(bitcast<i32>(a) >> (b & 31u)); }
fn lt_i32(a: u32, b: u32) -> bool { return bitcast<i32>(a) < bitcast<i32>(b); }
fn le_i32(a: u32, b: u32) -> bool { return bitcast<i32>(a) <= bitcast<i32>(b); }
fn leading_zeros_u32(a: u32) -> u32 { return 31u - firstLeadingBit(a); }
fn trailing_zeros_u32(a: u32) -> u32 { return min(firstTrailingBit(a), 32u); }
fn extend_i32(a: u32) -> wide { return wide(a, shr_i32(a, 31u)); }

fn add_u64(a: wide, b: wide) -> wide { return wide(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x)); }
fn sub_u64(a: wide, b: wide) -> wide { return wide(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }
fn neg_u64(a: wide) -> wide { return sub_u64(wide(), a); }
fn mul_u64(a: wide, b: wide) -> wide { return wide(a.x * b.x, high_product(a.x, b.x) + a.x * b.y + a.y * b.x); }
fn div_u64(a: wide, b: wide) -> wide { return divide(a, divisor(b)).xy; }
fn rem_u64(a: wide, b: wide) -> wide { return divide(a, divisor(b)).zw; }
fn divisor(b: wide) -> wide { return wide(b.x | u32((b.x | b.y) == 0u), b.y); }
fn signed_like_i64(size: wide, model: u32) -> wide { return pick(model >= 0x80000000u, neg_u64(size), size); }
fn abs_i64(a: wide) -> wide { return signed_like_i64(a, a.y); }
fn div_i64(a: wide, b: wide) -> wide { return signed_like_i64(div_u64(abs_i64(a), abs_i64(b)), a.y ^ b.y); }
fn rem_i64(a: wide, b: wide) -> wide { return signed_like_i64(rem_u64(abs_i64(a), abs_i64(b)), a.y); }
fn pick(which: bool, a: wide, b: wide) -> wide { return select(b, a, which); }
fn eq_u64(a: wide, b: wide) -> bool { return ((a.x ^ b.x) | (a.y ^ b.y)) == 0u; }
fn ne_u64(a: wide, b: wide) -> bool { return !eq_u64(a, b); }
fn lt_u64(a: wide, b: wide) -> bool { return a.y < b.y || (a.y == b.y && a.x < b.x); }
fn lt_i64(a: wide, b: wide) -> bool { return lt_i32(a.y, b.y) || (a.y == b.y && a.x < b.x); }
fn le_u64(a: wide, b: wide) -> bool { return !lt_u64(b, a); }
fn le_i64(a: wide, b: wide) -> bool { return !lt_i64(b, a); }
fn min_u64(a: wide, b: wide) -> wide { return pick(lt_u64(a, b), a, b); }
fn min_i64(a: wide, b: wide) -> wide { return pick(lt_i64(a, b), a, b); }
fn max_u64(a: wide, b: wide) -> wide { return pick(lt_u64(a, b), b, a); }
fn max_i64(a: wide, b: wide) -> wide { return pick(lt_i64(a, b), b, a); }
fn shl_u64(a: wide, b: wide) -> wide {
  let n = b.x & 31u;
  return pick((b.x & 32u) != 0u, wide(0u, a.x << n), wide(a.x << n, (a.y << n) | ((a.x >> 1u) >> (31u - n))));
}
fn shift_in(a: wide, fill: u32, count: u32) -> wide {
  let n = count & 31u;
  let moved = (a >> wide(n)) | ((wide(a.y, fill) << wide(1u)) << wide(31u - n));
  return pick((count & 32u) != 0u, wide(moved.y, fill), moved);
}
fn shr_u64(a: wide, b: wide) -> wide { return shift_in(a, 0u, b.x); }
fn shr_i64(a: wide, b: wide) -> wide { return shift_in(a, shr_i32(a.y, 31u), b.x); }
fn popcount_u64(a: wide) -> wide { return wide(countOneBits(a.x) + countOneBits(a.y), 0u); }
fn leading_zeros_u64(a: wide) -> wide {
  return wide(select(leading_zeros_u32(a.y), 32u + leading_zeros_u32(a.x), a.y == 0u), 0u);
}
fn trailing_zeros_u64(a: wide) -> wide {
  return wide(select(trailing_zeros_u32(a.x), 32u + trailing_zeros_u32(a.y), a.x == 0u), 0u);
}
fn join(a: wide) -> u64 { return u64(a.x) | (u64(a.y) << 32u); }
fn split(a: u64) -> wide { return wide(u32(a), u32(a >> 32u)); }
)";

// NVIDIA's compiler moves a negation from a 32-bit operand to the 64-bit product, and gets a quotient wrong if only
// its lowest bit is used. So these are veiled by the zeros that a launch's header starts with.
constexpr std::string_view with_int64 = R"(
fn veil_u64(a: wide) -> wide { return a ^ launch[0].xy; }
fn high_product(a: u32, b: u32) -> u32 {
  let factors = veil_u64(wide(a, b));
  return split(u64(factors.x) * u64(factors.y)).y;
}
fn divide(a: wide, b: wide) -> vec4<u32> {
  let dividend = join(veil_u64(a));
  return vec4(veil_u64(split(dividend / join(b))), veil_u64(split(dividend % join(b))));
}
)";

constexpr std::string_view without_int64 = R"(
fn high_product(a: u32, b: u32) -> u32 {
  let first = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
  let second = (a & 0xffffu) * (b >> 16u) + (first & 0xffffu);
  return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}
fn divide(a: wide, b: wide) -> vec4<u32> {
  let narrow = (a.y | b.y) == 0u;
  var quotient = wide(select(0u, div_u32(a.x, b.x), narrow), 0u);
  var rest = wide(a.x - quotient.x * b.x, a.y);
  for (;;) {
    if (lt_u64(rest, b)) { break; }
    var place = wide(leading_zeros_u64(b).x - leading_zeros_u64(rest).x, 0u);
    place.x -= u32(lt_u64(rest, shl_u64(b, place)));
    rest = sub_u64(rest, shl_u64(b, place));
    quotient |= shl_u64(wide(1u, 0u), place);
  }
  return vec4(quotient, rest);
}
)";

// Drivers assume that there are no NaNs, so these look at the bits.
constexpr std::string_view each_float = R"(
fn veil_{F}(a: {F}, zero: u32) -> {F} {{ return bitcast<{F}>(bitcast<{U}>(a) ^ {U}(zero)); }}
fn neg_{F}(a: {F}) -> {F} {{ return bitcast<{F}>(bitcast<{U}>(a) ^ {sign}); }}
fn abs_{F}(a: {F}) -> {F} {{ return bitcast<{F}>(bitcast<{U}>(a) & ~{sign}); }}
fn is_nan_{F}(a: {F}) -> bool {{ return (bitcast<{U}>(a) & ~{sign}) > {infinity}; }}
fn ordered_{F}(a: {F}, b: {F}) -> bool {{ return !(is_nan_{F}(a) || is_nan_{F}(b)); }}
fn eq_{F}(a: {F}, b: {F}) -> bool {{ return a == b && ordered_{F}(a, b); }}
fn ne_{F}(a: {F}, b: {F}) -> bool {{ return !eq_{F}(a, b); }}
fn lt_{F}(a: {F}, b: {F}) -> bool {{ return a < b && ordered_{F}(a, b); }}
fn le_{F}(a: {F}, b: {F}) -> bool {{ return a <= b && ordered_{F}(a, b); }}
fn min_{F}(a: {F}, b: {F}) -> {F} {{ return select(a, b, lt_{F}(b, a) || is_nan_{F}(a)); }}
fn max_{F}(a: {F}, b: {F}) -> {F} {{ return select(a, b, lt_{F}(a, b) || is_nan_{F}(a)); }}
fn u32_from_{F}(a: {F}) -> u32 {{
  return select(select(0u, u32(a), lt_{F}({F}(0), a)), 0xffffffffu, le_{F}({F}(0x1p32f), a));
}}
fn i32_from_{F}(a: {F}) -> u32 {{
  let negative = a < {F}(0);
  let size = min(u32_from_{F}(abs_{F}(a)), 0x7fffffffu + u32(negative));
  return select(size, 0u - size, negative);
}}
fn u64_from_{F}(a: {F}) -> wide {{
  let high = trunc_{F}(a * {F}(0x1p-32f));
  let within = wide(u32_from_{F}(a - high * {F}(0x1p32f)), u32_from_{F}(high));
  return pick(le_{F}({F}(0x1p64f), a), ~wide(), pick(lt_{F}({F}(0), a), within, wide()));
}}
fn i64_from_{F}(a: {F}) -> wide {{
  let negative = a < {F}(0);
  let size = min_u64(u64_from_{F}(abs_{F}(a)), pick(negative, wide(0u, 0x80000000u), wide(0xffffffffu, 0x7fffffffu)));
  return pick(negative, neg_u64(size), size);
}}
fn {F}_from_u32(a: u32) -> {F} {{ return {F}(a); }}
fn {F}_from_i32(a: u32) -> {F} {{ return {F}(bitcast<i32>(a)); }}
fn {F}_from_i64(a: wide) -> {F} {{
  let size = {F}_from_u64(abs_i64(a));
  return select(size, neg_{F}(size), a.y >= 0x80000000u);
}}
)";

// Without AVX-512, lavapipe 22 rounds an f64 as if it were an f32.
constexpr std::string_view rounding = R"(
fn trunc_f32(a: f32) -> f32 { return trunc(a); }
fn trunc_f64(a: f64) -> f64 {
  let bits = bitcast<u64>(a);
  let exponent = u32(bits >> 52u) & 0x7ffu;
  let dropped = select(1075u - min(exponent, 1075u), 63u, exponent < 1023u);
  return bitcast<f64>((bits >> dropped) << dropped);
}
fn floor_f64(a: f64) -> f64 { let whole = trunc_f64(a); return select(whole, whole - 1.0lf, lt_f64(a, whole)); }
fn ceil_f64(a: f64) -> f64 { return neg_f64(floor_f64(neg_f64(a))); }
fn rint_f64(a: f64) -> f64 {
  let whole = trunc_f64(a);
  let rest = abs_f64(a - whole);
  let is_odd = trunc_f64(whole * 0.5lf) != whole * 0.5lf;
  let goes_up = lt_f64(0.5lf, rest) || (eq_f64(rest, 0.5lf) && is_odd);
  return select(whole, whole + select(1.0lf, -1.0lf, a < 0.0lf), goes_up);
}
)";

// Halves are converted by hand, since WGSL leaves its own conversions' rounding and overflow open.
constexpr std::string_view conversions = R"(
fn f32_from_f64(a: f64) -> f32 { return f32(a); }
fn f64_from_f32(a: f32) -> f64 { return f64(a); }
fn f64_from_u64(a: wide) -> f64 { return f64(a.y) * f64(0x1p32f) + f64(a.x); }
fn f32_from_u64(a: wide) -> f32 {
  let dropped = wide(32u - leading_zeros_u32(a.y), 0u);
  let top = shr_u64(a, dropped);
  return f32(top.x | u32(ne_u64(shl_u64(top, dropped), a))) * bitcast<f32>((127u + dropped.x) << 23u);
}
fn f32_from_bf16(a: u32) -> f32 { return bitcast<f32>(a << 16u); }
fn bf16_from_f32(a: f32) -> u32 {
  let bits = bitcast<u32>(a);
  return select(bits + 0x7fffu + ((bits >> 16u) & 1u), bits | 0x400000u, is_nan_f32(a)) >> 16u;
}
fn f32_from_f16(a: u32) -> f32 {
  let size = a & 0x7fffu;
  let normal = (size << 13u) + select(0x38000000u, 0x70000000u, size >= 0x7c00u);
  return bitcast<f32>(select(normal, bitcast<u32>(f32(size) * 0x1p-24f), size < 0x400u) | ((a & 0x8000u) << 16u));
}
fn native_f16(bits: u32) -> f16 { return f16(unpack2x16float(bits).x); }
fn f16_from_f32(a: f32) -> u32 {
  let size = bitcast<u32>(a) & 0x7fffffffu;
  let normal = min((size - 0x38000000u + 0xfffu + ((size >> 13u) & 1u)) >> 13u, 0x7c00u);
  let finite = select(normal, u32(round(bitcast<f32>(size) * 0x1p24f)), size < 0x38800000u);
  return select(finite, 0x7e00u, is_nan_f32(a)) | ((bitcast<u32>(a) >> 16u) & 0x8000u);
}
)";

using Library = std::map<std::string, std::string, std::less<>>;

Library read_library(std::string_view int64) {
  const auto floats = [](const char* type, const char* bits, const char* sign, const char* infinity) {
    return fmt::format(each_float, fmt::arg("F", type), fmt::arg("U", bits), fmt::arg("sign", sign),
                       fmt::arg("infinity", infinity));
  };
  const std::string text = fmt::format("{}{}{}{}{}{}", integers, int64, rounding, conversions,
                                       floats("f32", "u32", "0x80000000u", "0x7f800000u"),
                                       floats("f64", "u64", "0x8000000000000000lu", "0x7ff0000000000000lu"));
  constexpr std::string_view opening = "\nfn ";
  Library library;
  for (std::size_t start = text.find(opening); start != std::string::npos;) {
    const std::size_t name = start + opening.size();
    const std::size_t end = text.find(opening, name);
    library.emplace(text.substr(name, text.find('(', name) - name), text.substr(start, end - start));
    start = end;
  }
  return library;
}

const Library& library(bool native_int64) {
  static const Library native = read_library(with_int64);
  static const Library emulated = read_library(without_int64);
  return native_int64 ? native : emulated;
}

void collect(std::string_view code, const Library& all, Library& called) {
  for (std::size_t end = code.find('('); end != std::string_view::npos; end = code.find('(', end + 1)) {
    const std::size_t start = code.find_last_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", end - 1) + 1;
    const auto found = all.find(code.substr(start, end - start));
    if (found != all.end() && called.insert(*found).second) collect(found->second, all, called);
  }
}

}  // namespace

bool wgsl_library_has(std::string_view function) { return library(false).contains(function); }

std::string wgsl_library_for(std::string_view code, bool native_int64) {
  Library called;
  collect(code, library(native_int64), called);
  std::string text = "alias wide = vec2<u32>;";
  for (const auto& [name, definition] : called) text += definition;
  return text + "\n";
}

}  // namespace anydev::codegen::source
