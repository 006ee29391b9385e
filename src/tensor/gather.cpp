#include <fmt/format.h>

#include <anydev/tensor/operations.hpp>

#include "ir/types.hpp"
#include "tensor/line.hpp"
#include "tensor/shape.hpp"

namespace anydev {
namespace tensor {
namespace {

/// Operands: the result, the indices, and the source, which stays at the start of the indexed axis.
template <class I>
void trace_gather_of(const Line<I>& line, Parameters& parameters) {
  const auto size = parameters.next<I>();
  const auto stride = parameters.next<I>();
  const ir::Type given = detail::type_of(line.operands[1].form.dtype);
  const auto look_up = [&]<class Index>(const k::detail::Place& start, const k::Value<Index>& index) {
    const k::Value<Index> forward = k::select(index < 0, index + k::cast<Index>(size), index);
    const k::Bool inside = k::detail::is_below(forward.handle(), size.handle());
    const auto& source = line.operands[2];
    const ir::Type type = detail::type_of(source.form.dtype);
    // The fault has a load of its own, so that neighbouring threads' places can be seen to be neighbours.
    const k::Value<I> place = k::Value<I>(start.index) + k::select(inside, k::cast<I>(forward), 0) * stride;
    const Handle value = k::detail::declare_variable(source.elements.load(source.elements.place(place), type));
    for (auto _ : k::when(!inside))
      k::detail::assign(value,
                        source.elements.load(
                            k::detail::shaped_place(start.array, place.handle(), inside.handle(), start.where), type));
    return k::detail::read(value);
  };
  line.walk([&](const auto& places) {
    const std::vector<k::detail::Place> starts = line.locate(2, places);
    std::vector<Handle> values;
    const auto gather_by = [&]<class Index>(Index) {
      for (const auto& index : line.template load<Index>(1, places))
        values.push_back(look_up(starts[values.size()], index));
    };
    if (ir::bit_width(given) == 64 || line.form.wide) {
      ir::is_signed(given) ? gather_by(std::int64_t{0}) : gather_by(std::uint64_t{0});
    } else {
      ir::is_signed(given) ? gather_by(std::int32_t{0}) : gather_by(std::uint32_t{0});
    }
    line.store(0, places, values);
  });
}

void trace_gather(const Swept<bool>& form) {
  for_each_line(form.sweep, [](const auto& line, Parameters& parameters) { trace_gather_of(line, parameters); });
}

const FormKernel gather_kernel("gather", trace_gather, true);

/// The strides are over the result's shape, and the source's leave out the indexed axis.
Tensor gather_with(const Tensor& x, std::size_t axis, const Shape& source_strides, const Tensor& indices,
                   const Shape& index_strides, const Shape& shape) {
  if (!ir::is_integer(detail::type_of(indices.dtype()))) {
    throw Error(Reason::invalid_argument,
                fmt::format("indices are integers, and these are {}", to_string(indices.dtype())));
  }
  Tensor result = Tensor::uninitialized(x.client(), shape, x.dtype());
  if (result.empty()) return result;
  if (x.empty()) {
    throw Error(Reason::invalid_argument,
                fmt::format("indices of shape {} pick from axis {} of the shape {}, which is empty",
                            to_string(indices.shape()), axis, to_string(x.shape())));
  }
  Sweep sweep(x.client(), result.shape());
  sweep.add(result, Use::write);
  sweep.add(indices, index_strides, Use::read);
  sweep.add(x, source_strides, Use::read);
  sweep.add_number(x.shape()[axis]);
  sweep.add_number(x.strides()[axis]);
  sweep.run(gather_kernel, false, {.may_pack = false, .counts_to = x.shape()[axis]});
  return result;
}

Shape zeros_like(const Shape& shape) { return part_of(std::array<int, most_tensor_axes>(), 0, shape.size()); }

}  // namespace
}  // namespace tensor

Tensor take(const Tensor& x, int axis, const Tensor& indices) {
  using namespace tensor;
  const std::size_t along = x.shape().place_of(axis);
  const auto around = [&](const Shape& outer, const Shape& inner) {
    return joined(joined(part_of(outer, 0, along), inner), part_of(outer, along + 1, outer.size()));
  };
  return gather_with(x, along, around(x.strides(), zeros_like(indices.shape())), indices,
                     around(zeros_like(x.shape()), indices.strides()), around(x.shape(), indices.shape()));
}

Tensor gather(const Tensor& x, int axis, const Tensor& indices) {
  using namespace tensor;
  const std::size_t along = x.shape().place_of(axis);
  const Shape others = with_size(x.shape(), along, 1);
  const std::optional<Shape> shape = common_shape(others, indices.shape());
  if (!shape || indices.rank() != x.rank()) {
    throw Error(Reason::invalid_argument,
                fmt::format("indices of shape {} do not fit the shape {} along axis {}", to_string(indices.shape()),
                            to_string(x.shape()), axis),
                "they need its rank, and its other sizes or 1; for whole slices, use take");
  }
  return gather_with(x, along, broadcast_strides(others, x.strides(), *shape), indices,
                     broadcast_strides(indices.shape(), indices.strides(), *shape), *shape);
}

}  // namespace anydev
