#include "tensor/call.hpp"

#include "client/state.hpp"
#include "ir/types.hpp"
#include "tensor/operands.hpp"

namespace anydev::tensor {
namespace {

/// No operand of a kernel is empty, and the kernels check no index.
detail::Bytes bytes_of(const Tensor& tensor) {
  const detail::Bytes bytes = tensor.memory().bytes();
  if (bytes.allocation == nullptr) throw Error(Reason::invalid_argument, "a tensor has been moved from");
  return bytes;
}

}  // namespace

bool needs_64_bits(const Tensor& tensor) {
  const auto places = static_cast<std::int64_t>(tensor.memory().size() >> std::countr_zero(size_of(tensor.dtype())));
  return needs_64_bits(places) || needs_64_bits(tensor.size());
}

bool starts_on_a_pack(const Tensor& tensor, std::int64_t pack) {
  const detail::Bytes bytes = bytes_of(tensor);
  const std::size_t pack_bytes = static_cast<std::size_t>(pack) * size_of(tensor.dtype());
  return tensor.offset() % pack == 0 && bytes.allocation->at(bytes.offset).linear() % pack_bytes == 0;
}

void Call::add(const Tensor& tensor, std::int64_t pack) {
  join(client_, tensor);
  if (tensor.client() != client_) lenders_.push_back(tensor.client());
  const detail::Bytes bytes = bytes_of(tensor);
  // Both are powers of two.
  buffers_.at(buffer_count_++) = {
      bytes, bytes.size >> std::countr_zero(static_cast<std::size_t>(pack) * size_of(tensor.dtype()))};
}

void Call::hold_back_lenders() const {
  for (const Client& lender : lenders_) lender.stream().order_after(client_.stream().id);
}

k::detail::Place Elements::place(const k::Index& index, std::uint32_t field) const {
  k::detail::Place found = index.in(array_);
  found.offset = field * ir::byte_size(type_);
  return found;
}

Handle Elements::load(const k::detail::Place& place, ir::Type as) const {
  return k::detail::emit(ir::Op::cast, as, {k::detail::load(place, type_)});
}

void Elements::store(const k::detail::Place& place, const Handle& value) const {
  k::detail::store(place, k::detail::emit(ir::Op::cast, type_, {value}));
}

void Elements::store(std::span<const k::detail::Place> places, std::span<const Handle> values) const {
  // A conversion between two stores can keep them from being one.
  std::vector<Handle> converted;
  converted.reserve(values.size());
  for (const Handle& value : values) converted.push_back(k::detail::emit(ir::Op::cast, type_, {value}));
  for (std::size_t n = 0; n < values.size(); ++n) k::detail::store(places[n], converted[n]);
}

Handle Parameters::at(std::size_t place, ir::Type type) {
  return k::detail::declare_argument(type, static_cast<std::uint32_t>(place * sizeof(std::int64_t)));
}

Elements Parameters::next_buffer(DType dtype, bool written, std::uint32_t pack) {
  return {k::detail::declare_buffer(++buffers_, static_cast<std::uint32_t>(size_of(dtype)) * pack, written), dtype};
}

}  // namespace anydev::tensor
