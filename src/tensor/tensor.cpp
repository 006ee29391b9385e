// Making a tensor, and moving its elements.

#include <fmt/format.h>

#include <anydev/tensor/map.hpp>

#include "client/state.hpp"
#include "device/layout.hpp"
#include "ir/evaluate.hpp"
#include "tensor/operands.hpp"
#include "tensor/shape.hpp"
#include "tensor/transpose.hpp"

namespace anydev {
namespace {

/// Stores a number, or each element of a tensor, converted, with one kernel.
void copy_into(const Tensor& result, const detail::MapOperand& source) {
  const auto same = [](const lang::detail::Handle* operands) { return operands[0]; };
  detail::map_into(result, {same, source.type}, std::span(&source, 1));
}

void convert_into(const Tensor& result, const Tensor& source) {
  const bool may_transpose = (!source.is_contiguous() || !result.is_contiguous()) && source.shape() == result.shape() &&
                             result.is_writable() && !tensor::overlap(result, source);
  if (may_transpose && tensor::try_transposing(result, source)) return;
  copy_into(result, {&source, detail::type_of(source.dtype()), 0});
}

Tensor converted(const Tensor& source, DType dtype) {
  Tensor result = Tensor::uninitialized(source.client(), source.shape(), dtype);
  convert_into(result, source);
  return result;
}

}  // namespace

Tensor::Tensor(Dense, const Client& client, const Shape& shape, DType dtype, bool zeroed)
    : client_(client), shape_(shape), strides_(tensor::dense_strides(shape)), dtype_(dtype) {
  const std::size_t bytes = static_cast<std::size_t>(size()) * size_of(dtype);
  memory_ = zeroed ? client.zeros<std::byte>(bytes) : client.uninitialized<std::byte>(bytes);
}

Tensor::Tensor(const Client& client, Buffer<std::byte> memory, DType dtype, const Shape& shape, const Shape& strides,
               std::int64_t offset)
    : client_(client), memory_(std::move(memory)), shape_(shape), strides_(strides), offset_(offset), dtype_(dtype) {
  fit_memory();
  detail::require_whole_elements(memory_.bytes(), size_of(dtype));
  client.stream().use(memory_.bytes());
}

void Tensor::fit_memory() {
  const std::optional<Reach> reach = reach_of(shape_, strides_);
  const int element_bits = std::countr_zero(size_of(dtype_));
  const auto held = static_cast<std::int64_t>(memory_.size() >> element_bits);
  if (reach && reach->count == 0) {
    memory_ = {};
    offset_ = 0;
    return;
  }
  if (!reach || offset_ < -reach->lowest || offset_ > held - reach->count - reach->lowest) {
    throw Error(Reason::invalid_argument,
                fmt::format("the shape {} with strides {} from element {} does not fit a buffer of {}",
                            to_string(shape_), to_string(strides_), offset_, held));
  }
  memory_ = memory_.slice(static_cast<std::size_t>(offset_ + reach->lowest) << element_bits,
                          static_cast<std::size_t>(reach->count) << element_bits);
  offset_ = -reach->lowest;
}

Tensor Tensor::zeros(const Client& client, const Shape& shape, DType dtype) {
  if (detail::Capture::of(client.stream()) != nullptr) return full(client, shape, 0, dtype);
  return {Dense(), client, shape, dtype, true};
}

Tensor Tensor::uninitialized(const Client& client, const Shape& shape, DType dtype) {
  return {Dense(), client, shape, dtype, false};
}

Tensor Tensor::full(const Client& client, const Shape& shape, double value, DType dtype) {
  Tensor result = uninitialized(client, shape, dtype);
  // Converted here, since the device may have no f64.
  const ir::Type type = detail::type_of(dtype);
  const std::uint64_t bits = dtype == DType::boolean ? value != 0
                             : ir::is_float(type)    ? ir::real_bits(type, value)
                                                     : ir::evaluate(ir::Op::cast, type, ir::Type::f64,
                                                                    {ir::real_bits(ir::Type::f64, value), 0, 0});
  if (detail::Capture::of(client.stream()) != nullptr) {
    copy_into(result, {nullptr, type, bits});
    return result;
  }
  const auto fill = [&]<class Word>(Word word) { client.fill(result.memory_.as<Word>(), word); };
  switch (size_of(dtype)) {
    case 1: fill(static_cast<std::uint8_t>(bits)); break;
    case 2: fill(static_cast<std::uint16_t>(bits)); break;
    case 4: fill(static_cast<std::uint32_t>(bits)); break;
    default: fill(bits);
  }
  return result;
}

Tensor Tensor::upload(const Client& client, std::span<const std::byte> data, const Shape& shape, DType dtype) {
  const Shape strides = tensor::dense_strides(shape);
  if (const auto bytes = static_cast<std::size_t>(tensor::count_of(shape)) * size_of(dtype); bytes != data.size()) {
    throw Error(Reason::invalid_argument, fmt::format("the shape {} of {} takes {} bytes, and {} were given",
                                                      to_string(shape), to_string(dtype), bytes, data.size()));
  }
  return {client, client.upload(data), dtype, shape, strides};
}

std::int64_t Tensor::size() const { return tensor::count_of(shape_); }

std::int64_t Tensor::size(int axis) const { return shape_[axis]; }

Tensor Tensor::clone() const { return converted(*this, dtype_); }

Tensor Tensor::contiguous() const { return is_contiguous() ? *this : clone(); }

Tensor Tensor::to(DType dtype) const { return dtype == dtype_ ? *this : converted(*this, dtype); }

Tensor Tensor::to(Device device) const { return device == this->device() ? *this : to(anydev::client(device)); }

Tensor Tensor::to(const Client& client) const {
  if (client.stream().device != client_.stream().device) {
    tensor::require_unrecorded(client_);
    const Tensor dense = contiguous();
    Tensor result = uninitialized(client, shape_, dtype_);
    client.copy(dense.memory_, result.memory_);
    return result;
  }
  tensor::join(client, *this);
  client.stream().use(memory_.bytes());
  Tensor same = *this;
  same.client_ = client;
  return same;
}

void Tensor::assign(const Tensor& source) const {
  if (source.client_.stream().device == client_.stream().device) return convert_into(*this, source);
  // This device may not have the source's dtype.
  convert_into(*this, (source.dtype_ == DType::f64 ? source.to(dtype_) : source).to(client_));
}

const Buffer<std::byte>& Tensor::dense_memory(DType wanted) const {
  if (wanted != dtype_) {
    throw Error(Reason::invalid_argument,
                fmt::format("a tensor of {} is used as a buffer of {}", to_string(dtype_), to_string(wanted)),
                "convert it with to(dtype)");
  }
  if (is_contiguous()) return memory_;
  throw Error(
      Reason::invalid_argument,
      fmt::format("a tensor of shape {} with strides {} is used as a buffer", to_string(shape_), to_string(strides_)),
      "call contiguous(), or make the kernel's parameter a k::TensorIn or k::TensorOut");
}

}  // namespace anydev
