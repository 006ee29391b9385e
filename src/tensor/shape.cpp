#include "tensor/shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include <anydev/error.hpp>

#include "device/layout.hpp"

namespace anydev {

void Shape::throw_too_many() {
  throw Error(Reason::invalid_argument, fmt::format("a tensor has at most {} axes", most_tensor_axes));
}

void Shape::throw_no_axis(std::int64_t axis) const {
  throw Error(Reason::invalid_argument, fmt::format("the shape {} has no axis {}", to_string(*this), axis));
}

std::string to_string(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

namespace tensor {

std::int64_t count_of(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t size : shape) count *= size;
  return count;
}

Shape dense_strides(const Shape& shape) {
  Shape strides = shape;
  std::uint64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = static_cast<std::int64_t>(stride);
    stride *= static_cast<std::uint64_t>(std::max<std::int64_t>(shape[axis], 1));
  }
  if (reach_of(shape, strides)) return strides;
  throw Error(Reason::invalid_argument, fmt::format("the shape {} has more than 2^56 elements", to_string(shape)));
}

std::array<bool, most_tensor_axes> named_axes(const Axes& axes, const Shape& shape) {
  std::array<bool, most_tensor_axes> named{};
  for (const std::int64_t axis : axes) {
    if (!std::exchange(named.at(shape.place_of(axis)), true)) continue;
    throw Error(Reason::invalid_argument,
                fmt::format("the axes {} name one axis of the shape {} twice", to_string(axes), to_string(shape)));
  }
  return named;
}

Shape part_of(const Shape& shape, std::size_t first, std::size_t end) {
  return std::span(shape.begin() + first, shape.begin() + end);
}

Shape joined(Shape front, const Shape& back) {
  for (const std::int64_t number : back) front.push_back(number);
  return front;
}

Shape with_size(Shape shape, std::size_t axis, std::int64_t size) {
  shape[axis] = size;
  return shape;
}

std::optional<Shape> common_shape(const Shape& a, const Shape& b) {
  Shape both = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    std::int64_t& size = both[both.size() - shorter.size() + axis];
    if (size == 1) size = shorter[axis];
    if (size != shorter[axis] && shorter[axis] != 1) return std::nullopt;
  }
  return both;
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  if (const std::optional<Shape> both = common_shape(a, b)) return *both;
  throw Error(Reason::invalid_argument,
              fmt::format("the shapes {} and {} cannot be broadcast together", to_string(a), to_string(b)),
              "from the last axis on, two sizes must be equal or one of them 1");
}

Shape broadcast_strides(const Shape& shape, const Shape& strides, const Shape& wanted) {
  bool fits = shape.size() <= wanted.size();
  Shape result = wanted;
  for (std::size_t axis = 0; fits && axis < wanted.size(); ++axis) {
    const std::size_t own = axis + shape.size() - wanted.size();
    const bool repeats = own >= shape.size() || shape[own] == 1;
    fits = repeats || shape[own] == wanted[axis];
    result[axis] = repeats ? 0 : strides[own];
  }
  if (fits) return result;
  throw Error(Reason::invalid_argument,
              fmt::format("the shape {} cannot be broadcast to {}", to_string(shape), to_string(wanted)),
              "from the last axis on, each size must be the same or 1");
}

}  // namespace tensor
}  // namespace anydev
