#include "codegen/llvm/arithmetic.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>
#include <stdexcept>

#include "ir/evaluate.hpp"

namespace anydev::codegen {
namespace {

using ir::Op;
using ir::Type;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

unsigned lanes_of(const Value* value) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return vector != nullptr ? vector->getNumElements() : 1;
}

Value* real_like(const Value* like, double value) { return llvm::ConstantFP::get(like->getType(), value); }
Value* integer_like(const Value* like, std::uint64_t value) { return llvm::ConstantInt::get(like->getType(), value); }

}  // namespace

llvm::Type* Arithmetic::type(Type scalar, unsigned lanes) const {
  const bool wide_bools = scalar == Type::boolean && lanes > 1 && target_.machine != Machine::x86_64_v4;
  llvm::Type* element = scalar == Type::f32   ? b_.getFloatTy()
                        : scalar == Type::f64 ? b_.getDoubleTy()
                                              : b_.getIntNTy(wide_bools ? 32 : ir::bit_width(scalar));
  return lanes > 1 ? llvm::FixedVectorType::get(element, lanes) : element;
}

llvm::Constant* Arithmetic::constant(Type scalar, std::uint64_t bits, unsigned lanes) const {
  llvm::Type* whole = type(scalar, lanes);
  if (scalar == Type::boolean && bits != 0) return llvm::Constant::getAllOnesValue(whole);
  return llvm::ConstantExpr::getBitCast(
      llvm::ConstantInt::get(whole->getWithNewType(b_.getIntNTy(whole->getScalarSizeInBits())), bits), whole);
}

Value* Arithmetic::to_bits(Value* held) {
  return held->getType()->getScalarSizeInBits() == 1 ? held : b_.CreateICmpSLT(held, integer_like(held, 0));
}

Value* Arithmetic::from_bits(Value* bits) { return b_.CreateSExt(bits, type(Type::boolean, lanes_of(bits))); }

Value* Arithmetic::apply(const ir::Instruction& it, Type operand_type, llvm::ArrayRef<Value*> operands) {
  if (it.op == Op::select) return select(to_bits(operands[0]), operands[1], operands[2]);
  if (it.op == Op::cast) return convert(operand_type, it.type, operands[0]);
  if (it.op == Op::bit_cast) return b_.CreateBitCast(operands[0], type(it.type, lanes_of(operands[0])));

  const Builder::FastMathFlagGuard guard(b_);
  const FloatMode mode = it.immediate != 0 ? FloatMode::strict : floats_;
  llvm::FastMathFlags flags;
  flags.setAllowContract(mode != FloatMode::strict && it.op >= Op::add && it.op <= Op::mul);
  if (mode == FloatMode::fast && (it.op == Op::div || it.op == Op::sqrt)) {
    flags.setAllowReciprocal();
    flags.setApproxFunc();
  }
  b_.setFastMathFlags(flags);
  Value* result = ir::is_float(operand_type) ? on_floats(it.op, operands)
                                             : on_integers(it.op, operand_type, operands.front(), operands.back());
  return ir::is_comparison(it.op) ? from_bits(result) : result;
}

Value* Arithmetic::select(Value* condition, Value* a, Value* b) {
  // LLVM (seen in 19) takes `0 < x ? 0 : x` for a minimum, which on Arm and NVIDIA can give the other zero. It does not
  // see the pattern in integers.
  const auto is_zero = [](Value* value) { return llvm::PatternMatch::match(value, llvm::PatternMatch::m_AnyZeroFP()); };
  if (!is_zero(a) && !is_zero(b)) return b_.CreateSelect(condition, a, b);
  llvm::Type* integers = a->getType()->getWithNewType(b_.getIntNTy(a->getType()->getScalarSizeInBits()));
  return b_.CreateBitCast(b_.CreateSelect(condition, b_.CreateBitCast(a, integers), b_.CreateBitCast(b, integers)),
                          a->getType());
}

Value* Arithmetic::combine(Op op, Type scalar, Value* a, Value* b) {
  return apply({.op = op, .type = scalar, .immediate = 1}, scalar, {a, b});
}

Value* Arithmetic::on_floats(Op op, llvm::ArrayRef<Value*> operands) {
  Value* a = operands.front();
  Value* b = operands.size() > 1 ? operands[1] : nullptr;
  switch (op) {
    case Op::neg: return b_.CreateFNeg(a);
    case Op::abs: return b_.CreateUnaryIntrinsic(intrinsic::fabs, a);
    case Op::sqrt: return b_.CreateUnaryIntrinsic(intrinsic::sqrt, a);
    case Op::floor:
    case Op::ceil:
    case Op::trunc:
    case Op::rint: return round(op, a);
    case Op::add: return b_.CreateFAdd(a, b);
    case Op::sub: return b_.CreateFSub(a, b);
    case Op::mul: return b_.CreateFMul(a, b);
    case Op::div: {
      // Where LLVM (seen in 19) knows that a lane is zero on both sides, it takes the bits of the quotient to be zero.
      Value* quotient = b_.CreateFDiv(a, b);
      const bool is_exposed = lanes_of(a) > 1 && !llvm::isa<llvm::Constant>(quotient);
      return is_exposed ? b_.CreateArithmeticFence(quotient, quotient->getType()) : quotient;
    }
    case Op::min: return b_.CreateMinNum(a, b);
    case Op::max: return b_.CreateMaxNum(a, b);
    case Op::eq: return b_.CreateFCmpOEQ(a, b);
    case Op::ne: return b_.CreateFCmpUNE(a, b);
    case Op::lt: return b_.CreateFCmpOLT(a, b);
    case Op::le: return b_.CreateFCmpOLE(a, b);
    case Op::fma:
      if (!target_.fuses_multiply_add()) return b_.CreateFAdd(b_.CreateFMul(a, b), operands[2]);
      return b_.CreateIntrinsic(intrinsic::fma, {a->getType()}, operands);
    case Op::scale: return scale(a, b);
    default: throw std::logic_error("an operation on floats has no lowering");
  }
}

Value* Arithmetic::scale(Value* x, Value* n) {
  const unsigned lanes = lanes_of(x);
  if (lanes == 16) {
    constexpr unsigned current_rounding = 4;
    return b_.CreateIntrinsic(intrinsic::x86_avx512_mask_scalef_ps_512,
                              {x, n, x, b_.getInt16(0xFFFF), b_.getInt32(current_rounding)});
  }
  if (lanes == 1) return b_.CreateExtractElement(scale(b_.CreateVectorSplat(4, x), b_.CreateVectorSplat(4, n)), 0UL);
  return b_.CreateIntrinsic(
      lanes == 8 ? intrinsic::x86_avx512_mask_scalef_ps_256 : intrinsic::x86_avx512_mask_scalef_ps_128,
      {x, n, x, b_.getInt8(0xFF)});
}

Value* Arithmetic::on_integers(Op op, Type scalar, Value* a, Value* b) {
  const bool sign = ir::is_signed(scalar);
  const auto count = [&] { return b_.CreateAnd(b, integer_like(b, ir::bit_width(scalar) - 1)); };
  switch (op) {
    case Op::neg: return b_.CreateNeg(a);
    case Op::abs: return sign ? b_.CreateBinaryIntrinsic(intrinsic::abs, a, b_.getFalse()) : a;
    case Op::bit_not: return b_.CreateNot(a);
    case Op::popcount: return b_.CreateUnaryIntrinsic(intrinsic::ctpop, a);
    case Op::leading_zeros: return b_.CreateBinaryIntrinsic(intrinsic::ctlz, a, b_.getFalse());
    case Op::trailing_zeros: return b_.CreateBinaryIntrinsic(intrinsic::cttz, a, b_.getFalse());
    case Op::add: return b_.CreateAdd(a, b);
    case Op::sub: return b_.CreateSub(a, b);
    case Op::mul: return b_.CreateMul(a, b);
    case Op::div:
    case Op::rem: return divide(op, scalar, a, b);
    case Op::min: return b_.CreateBinaryIntrinsic(sign ? intrinsic::smin : intrinsic::umin, a, b);
    case Op::max: return b_.CreateBinaryIntrinsic(sign ? intrinsic::smax : intrinsic::umax, a, b);
    case Op::bit_and: return b_.CreateAnd(a, b);
    case Op::bit_or: return b_.CreateOr(a, b);
    case Op::bit_xor: return b_.CreateXor(a, b);
    case Op::shl: return b_.CreateShl(a, count());
    case Op::shr: return sign ? b_.CreateAShr(a, count()) : b_.CreateLShr(a, count());
    case Op::eq: return b_.CreateICmpEQ(a, b);
    case Op::ne: return b_.CreateICmpNE(a, b);
    case Op::lt: return sign ? b_.CreateICmpSLT(a, b) : b_.CreateICmpULT(a, b);
    case Op::le: return sign ? b_.CreateICmpSLE(a, b) : b_.CreateICmpULE(a, b);
    default: throw std::logic_error("an operation on integers has no lowering");
  }
}

Value* Arithmetic::divide(Op op, Type scalar, Value* a, Value* b) {
  const bool sign = ir::is_signed(scalar);
  // No vector unit divides integers, but a quotient of doubles is close enough to truncate to the right 32 bits.
  const bool by_doubles = lanes_of(a) > 1 && ir::bit_width(scalar) == 32 && !llvm::isa<llvm::Constant>(b);
  Value* common = by_doubles ? llvm::getSplatValue(b) : nullptr;
  // The cases that would trap have the results of dividing by one.
  Value* by_zero = b_.CreateICmpEQ(b, integer_like(b, 0));
  Value* traps = by_zero;
  if (sign) {
    traps = b_.CreateOr(traps, b_.CreateAnd(b_.CreateICmpEQ(a, integer_like(a, ir::smallest(scalar))),
                                            b_.CreateICmpEQ(b, integer_like(b, ir::all_ones(scalar)))));
  }
  // If a side of a select is a constant vector with a zero in one lane, LLVM (seen in 19) divides every lane by the
  // other side.
  if (!by_doubles && lanes_of(b) > 1) b = b_.CreateOr(b, b_.CreateZExt(by_zero, b->getType()));
  b = b_.CreateSelect(traps, integer_like(b, 1), b);
  if (!by_doubles) {
    if (op == Op::div) return sign ? b_.CreateSDiv(a, b) : b_.CreateUDiv(a, b);
    return sign ? b_.CreateSRem(a, b) : b_.CreateURem(a, b);
  }
  b_.clearFastMathFlags();
  Value* real = convert(scalar, Type::f64, a);
  if (common != nullptr) {
    // The excess outweighs both roundings, and is too small to carry a quotient to the next whole number.
    Value* divisor = convert(scalar, Type::f64, common);
    Value* inverse = b_.CreateFDiv(real_like(divisor, 1 + 0x1p-50), divisor);
    real = b_.CreateFMul(real, b_.CreateVectorSplat(lanes_of(a), inverse));
  } else {
    real = b_.CreateFDiv(real, convert(scalar, Type::f64, b));
  }
  Value* quotient = sign ? b_.CreateFPToSI(real, a->getType()) : b_.CreateFPToUI(real, a->getType());
  if (common != nullptr) quotient = b_.CreateSelect(traps, a, quotient);
  return op == Op::div ? quotient : b_.CreateSub(a, b_.CreateMul(quotient, b));
}

Value* Arithmetic::round(Op op, Value* x) {
  if (target_.machine != Machine::x86_64) {
    constexpr std::array ids{intrinsic::floor, intrinsic::ceil, intrinsic::trunc, intrinsic::rint};
    return b_.CreateUnaryIntrinsic(ids.at(static_cast<std::size_t>(op) - static_cast<std::size_t>(Op::floor)), x);
  }
  // SSE2 has no rounding instruction. Adding the least number that has no fraction bits rounds to nearest.
  Value* whole = real_like(x, x->getType()->getScalarSizeInBits() == 32 ? 0x1p23 : 0x1p52);
  Value* size = b_.CreateUnaryIntrinsic(intrinsic::fabs, x);
  Value* rounded = b_.CreateFSub(b_.CreateFAdd(size, whole), whole);
  const auto correct = [&](Value* wrong, double by) {
    return b_.CreateFAdd(rounded, b_.CreateSelect(wrong, real_like(x, by), real_like(x, 0)));
  };
  if (op == Op::trunc) rounded = correct(b_.CreateFCmpOGT(rounded, size), -1);
  if (op == Op::floor || op == Op::ceil) {
    rounded = b_.CreateCopySign(rounded, x);
    rounded = op == Op::floor ? correct(b_.CreateFCmpOGT(rounded, x), -1) : correct(b_.CreateFCmpOLT(rounded, x), 1);
  }
  return b_.CreateSelect(b_.CreateFCmpOLT(size, whole), b_.CreateCopySign(rounded, x), x);
}

Value* Arithmetic::convert(Type from, Type to, Value* x) {
  llvm::Type* result = type(to, lanes_of(x));
  if (ir::is_half(from)) return widen_half(from, x);
  if (ir::is_half(to)) return narrow_to_half(to, x);
  if (from == Type::boolean)
    return b_.CreateSelect(to_bits(x), constant(to, ir::evaluate(Op::cast, to, from, {1, 0, 0}), lanes_of(x)),
                           constant(to, 0, lanes_of(x)));
  if (ir::is_float(from)) return ir::is_float(to) ? b_.CreateFPCast(x, result) : saturate(to, x);
  if (ir::is_float(to)) return ir::is_signed(from) ? b_.CreateSIToFP(x, result) : b_.CreateUIToFP(x, result);
  return b_.CreateIntCast(x, result, ir::is_signed(from));
}

Value* Arithmetic::saturate(Type to, Value* x) {
  const unsigned lanes = lanes_of(x);
  const bool sign = ir::is_signed(to);
  const double limit = std::ldexp(1.0, static_cast<int>(ir::bit_width(to)) - (sign ? 1 : 0));
  Value* result = sign ? b_.CreateFPToSI(x, type(to, lanes)) : b_.CreateFPToUI(x, type(to, lanes));
  result = b_.CreateSelect(b_.CreateFCmpOGE(x, real_like(x, limit)), constant(to, ir::largest(to), lanes), result);
  result = b_.CreateSelect(b_.CreateFCmpULE(x, real_like(x, sign ? -limit : 0)), constant(to, ir::smallest(to), lanes),
                           result);
  return sign ? b_.CreateSelect(b_.CreateFCmpUNO(x, x), constant(to, 0, lanes), result) : result;
}

// Where the machine has no instruction, these two follow <anydev/half.hpp>.
Value* Arithmetic::widen_half(Type from, Value* x) {
  llvm::Type* floats = type(Type::f32, lanes_of(x));
  if (from == Type::f16 && target_.machine != Machine::x86_64) {
    return b_.CreateFPExt(b_.CreateBitCast(x, floats->getWithNewType(b_.getHalfTy())), floats);
  }
  Value* word = b_.CreateZExt(x, type(Type::u32, lanes_of(x)));
  if (from == Type::bf16) return b_.CreateBitCast(b_.CreateShl(word, 16), floats);
  const auto number = [&](std::uint32_t value) { return integer_like(word, value); };
  Value* size = b_.CreateAnd(word, 0x7FFF);
  Value* bias = b_.CreateSelect(b_.CreateICmpSGE(size, number(0x7C00)), number(0x70000000), number(0x38000000));
  Value* subnormal = b_.CreateFMul(b_.CreateSIToFP(size, floats), llvm::ConstantFP::get(floats, 0x1p-24));
  Value* bits = b_.CreateSelect(b_.CreateICmpSLT(size, number(0x400)), b_.CreateBitCast(subnormal, word->getType()),
                                b_.CreateAdd(b_.CreateShl(size, 13), bias));
  return b_.CreateBitCast(b_.CreateOr(bits, b_.CreateShl(b_.CreateAnd(word, 0x8000), 16)), floats);
}

Value* Arithmetic::narrow_to_half(Type to, Value* x) {
  llvm::Type* result = type(to, lanes_of(x));
  // With a plain truncation, the passes that PTX gets take a large integer with few set bits to be exact in f16.
  if (to == Type::f16 && target_.machine == Machine::ptx)
    return b_.CreateIntrinsic(intrinsic::convert_to_fp16, {x->getType()}, {x});
  if (to == Type::bf16 && target_.capability >= 80)
    return b_.CreateBitCast(b_.CreateIntrinsic(intrinsic::nvvm_f2bf16_rn, {}, {x}), result);
  if (to == Type::f16 && target_.machine != Machine::x86_64) {
    return b_.CreateBitCast(b_.CreateFPTrunc(x, result->getWithNewType(b_.getHalfTy())), result);
  }
  Value* word = b_.CreateBitCast(x, type(Type::u32, lanes_of(x)));
  const auto number = [&](std::uint32_t value) { return integer_like(word, value); };
  const auto drop_bits = [&](Value* bits, unsigned count) {
    Value* odd = b_.CreateAnd(b_.CreateLShr(bits, count), 1);
    return b_.CreateLShr(b_.CreateAdd(b_.CreateAdd(bits, number((1U << (count - 1)) - 1)), odd), count);
  };
  Value* is_nan = b_.CreateFCmpUNO(x, x);
  if (to == Type::bf16)
    return b_.CreateTrunc(b_.CreateSelect(is_nan, b_.CreateOr(b_.CreateLShr(word, 16), 0x40), drop_bits(word, 16)),
                          result);
  Value* size = b_.CreateAnd(word, 0x7FFFFFFF);
  Value* shifted = b_.CreateFAdd(b_.CreateBitCast(size, x->getType()), real_like(x, 0.5));
  Value* subnormal = b_.CreateSub(b_.CreateBitCast(shifted, word->getType()), number(0x3F000000));
  Value* bits = b_.CreateSelect(b_.CreateICmpSLT(size, number(0x38800000)), subnormal,
                                drop_bits(b_.CreateSub(size, number(0x38000000)), 13));
  bits = b_.CreateSelect(b_.CreateICmpSGE(size, number(0x47800000)),
                         b_.CreateSelect(is_nan, number(0x7E00), number(0x7C00)), bits);
  return b_.CreateTrunc(b_.CreateOr(bits, b_.CreateAnd(b_.CreateLShr(word, 16), 0x8000)), result);
}

}  // namespace anydev::codegen
