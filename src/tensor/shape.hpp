#pragma once

// Arithmetic on shapes. What does not fit is `invalid_argument`.

#include <optional>

#include <anydev/tensor/shape.hpp>

namespace anydev::tensor {

inline std::int64_t ceil_div(std::int64_t count, std::int64_t size) { return (count + size - 1) / size; }

/// Of a shape that a tensor has.
std::int64_t count_of(const Shape& shape);
/// Checks the shape too.
Shape dense_strides(const Shape& shape);
/// For each axis of the shape, whether it is named. None may be named twice.
std::array<bool, most_tensor_axes> named_axes(const Axes& axes, const Shape& shape);
/// The axes from `first` up to `end`.
Shape part_of(const Shape& shape, std::size_t first, std::size_t end);
Shape joined(Shape front, const Shape& back);
Shape with_size(Shape shape, std::size_t axis, std::int64_t size);

/// Empty if they do not fit.
std::optional<Shape> common_shape(const Shape& a, const Shape& b);
Shape broadcast_shapes(const Shape& a, const Shape& b);
/// The strides that make one layout repeat to fill `wanted`.
Shape broadcast_strides(const Shape& shape, const Shape& strides, const Shape& wanted);

}  // namespace anydev::tensor
