#include <fmt/format.h>

#include <anydev/tensor/operations.hpp>

#include "tensor/operands.hpp"
#include "tensor/shape.hpp"

namespace anydev {

Tensor concat(const std::vector<Tensor>& tensors, int axis) {
  using tensor::with_size;
  if (tensors.empty()) throw Error(Reason::invalid_argument, "concat is given no tensor");
  const Tensor& first = tensors.front();
  const std::size_t along = first.shape().place_of(axis);
  std::int64_t length = 0;
  for (const Tensor& part : tensors) {
    if (part.dtype() != first.dtype() || part.rank() != first.rank() ||
        with_size(part.shape(), along, 0) != with_size(first.shape(), along, 0)) {
      throw Error(Reason::invalid_argument,
                  fmt::format("{} {} and {} {} cannot be joined along axis {}", to_string(first.dtype()),
                              to_string(first.shape()), to_string(part.dtype()), to_string(part.shape()), axis),
                  "they need one dtype, and the same sizes along the other axes");
    }
    tensor::join(first.client(), part);
    length = std::min(length + part.size(axis), INT64_MAX / 2);
  }
  Tensor result = Tensor::uninitialized(first.client(), with_size(first.shape(), along, length), first.dtype());
  std::int64_t done = 0;
  for (const Tensor& part : tensors) {
    result.slice(axis, done, done + part.size(axis)).assign(part);
    done += part.size(axis);
  }
  return result;
}

}  // namespace anydev
