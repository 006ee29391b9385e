// A reduction takes one axis at a time, and a long axis in several passes, each of which leaves a total for each piece.

#include <fmt/format.h>

#include "tensor/combine.hpp"
#include "tensor/shape.hpp"

namespace anydev {
namespace tensor {
namespace {

/// Operands: the values, perhaps their factors, and the totals.
void trace_reduce(const Swept<Scan>& form) {
  const Scan kind = form.own;
  const std::size_t totals = form.sweep.operand_count - 1U;
  with_accumulator(form.sweep.operands[0].dtype, [&]<class T>(T) {
    for_each_line(form.sweep, [&](const auto& line, Parameters&) {
      k::Var<T> own = identity_of<T>(kind);
      line.walk([&](const auto& places) {
        std::vector<k::Value<T>> values = line.template load<T>(0, places);
        if (totals == 2) {
          const std::vector<k::Value<T>> factors = line.template load<T>(1, places);
          std::vector<k::Value<T>> products;
          products.reserve(values.size());
          for (std::size_t n = 0; n < values.size(); ++n) products.push_back(values[n] * factors[n]);
          values.swap(products);
        }
        own = combine<T>(kind, own,
                         fold<T>(values, [&](const auto& a, const auto& b) { return combine<T>(kind, a, b); }));
      });
      line.store_total(totals, combine_among<T>(kind, own, [&](ir::Op op, const auto& value) {
                                 return line.join(op, value);
                               }).handle());
    });
  });
}

/// Operands: the values, the greatest of each piece, its index, and perhaps the indices that the values came with. An
/// index grows by the one number for each element along the line.
template <class T, class I>
void trace_argmax_of(const Line<I>& line, const k::Value<I>& weight) {
  constexpr I nowhere = std::numeric_limits<I>::max();
  const auto same = [](const k::Value<T>& a, const k::Value<T>& b) {
    return (a == b) | (tensor::is_nan(a) & tensor::is_nan(b));
  };
  const bool carries = line.form.operand_count == 4;
  k::Var<T> best = identity_of<T>(Scan::max);
  k::Var<I> at = nowhere;
  line.walk([&](const auto& places) {
    const std::vector<k::Value<T>> values = line.template load<T>(0, places);
    const std::vector<k::Value<I>> indices = line.indices(places);
    const std::vector<k::Value<I>> carried = carries ? line.template load<I>(3, places) : indices;
    for (std::size_t n = 0; n < values.size(); ++n) {
      const k::Value<I> index = carries ? carried[n] + indices[n] * weight : indices[n] * weight;
      const k::Bool greater = !(values[n] <= best) & !tensor::is_nan<T>(best);
      // Without carried indices a thread meets them in order, so an equal value can only be its first.
      const k::Bool wins = greater | (carries ? same(values[n], best) & (index < at) : at == nowhere);
      best = k::select(wins, values[n], best);
      at = k::select(wins, index, at);
    }
  });
  const k::Value<T> greatest =
      combine_among<T>(Scan::max, best, [&](ir::Op op, const auto& value) { return line.join(op, value); });
  line.store_total(1, greatest.handle());
  line.store_total(2, line.join(ir::Op::min, k::select(same(best, greatest), at, nowhere)).handle());
}

void trace_argmax(const Swept<Scan>& form) {
  with_accumulator(form.sweep.operands[0].dtype, [&]<class T>(T) {
    for_each_line(form.sweep, [&]<class I>(const Line<I>& line, Parameters& parameters) {
      trace_argmax_of<T, I>(line, parameters.next<I>());
    });
  });
}

const FormKernel reduce_kernel("reduce", trace_reduce);
const FormKernel argmax_kernel("argmax", trace_argmax);

Tensor room_for_totals(const Tensor& x, const Walk& walk, DType dtype) {
  const std::size_t axis = *walk.axis;
  const Shape shape = with_size(x.shape(), axis, ceil_div(x.shape()[axis], walk.piece));
  Tensor room = Tensor::uninitialized(x.client(), shape, dtype);
  if (!walk.across || shape[axis] == 1 || x.client().properties().vector_lanes == 0) return room;
  // Each piece's totals side by side, so that a CPU's lanes store them as one vector.
  Shape strides = dense_strides(with_size(shape, axis, 1));
  strides[axis] = room.size() / shape[axis];
  return {x.client(), room.memory(), dtype, shape, strides, 0};
}

/// A reduction's input as a view in which the reduced axes come last, and are as few as its strides allow.
struct Problem {
  Tensor x;
  std::size_t kept;
  Shape result_shape;
  /// The elements that go into each result.
  std::int64_t count;
};

Problem arrange(std::string_view operation, const Tensor& x, const ReducedAxes& axes, ReduceOptions options,
                bool in_any_order) {
  require_accumulator(operation, x);
  std::array<bool, most_tensor_axes> reduced{};
  axes.named ? void(reduced = named_axes(*axes.named, x.shape())) : reduced.fill(true);
  Shape shape;
  Shape strides;
  Shape result_shape;
  std::array<std::pair<std::int64_t, std::int64_t>, most_tensor_axes> strides_and_sizes{};
  std::size_t long_axes = 0;
  std::int64_t count = 1;
  for (std::size_t axis = 0; axis < x.rank(); ++axis) {
    const std::int64_t size = x.shape()[axis];
    if (!reduced.at(axis) || options.keep_axes) result_shape.push_back(reduced.at(axis) ? 1 : size);
    if (reduced.at(axis)) {
      count *= size;
      if (size != 1) strides_and_sizes.at(long_axes++) = {x.strides()[axis], size};
    } else {
      shape.push_back(size);
      strides.push_back(x.strides()[axis]);
    }
  }

  const std::size_t kept = shape.size();
  const std::span order = std::span(strides_and_sizes).first(long_axes);
  if (in_any_order) std::ranges::partial_sort(order, order.end(), std::greater());
  for (const auto& [stride, size] : order) {
    if (const std::size_t last = shape.size() - 1; shape.size() > kept && strides[last] == stride * size) {
      shape[last] *= size;
      strides[last] = stride;
    } else {
      shape.push_back(size);
      strides.push_back(stride);
    }
  }
  if (count == 0 && operation != "sum" && count_of(result_shape) != 0) {
    throw Error(Reason::invalid_argument, fmt::format("{} has no elements to choose from along an axis of the shape {}",
                                                      operation, to_string(x.shape())));
  }
  return {Tensor(x.client(), x.memory(), x.dtype(), shape, strides, x.offset()), kept, result_shape, count};
}

/// The longest reduced axis, which leaves the least for later passes.
std::size_t next_axis(const Tensor& x, std::size_t kept) {
  return static_cast<std::size_t>(std::max_element(x.shape().begin() + kept, x.shape().end()) - x.shape().begin());
}

Tensor reduce(std::string_view operation, Scan kind, const Tensor& x, const ReducedAxes& axes, ReduceOptions options) {
  auto [totals, kept, shape, count] = arrange(operation, x, axes, options, true);
  const DType dtype = result_of(kind, x.dtype());
  if (x.empty()) return Tensor::zeros(x.client(), shape, dtype);
  if (count == 1) return (dtype == x.dtype() ? totals.clone() : totals.to(dtype)).reshape(shape);
  const std::int64_t results = count_of(shape);
  while (totals.size() > results) {
    const Walk walk = walk_along(totals, next_axis(totals, kept));
    const bool last = totals.size() == results * walk.piece;
    totals = reduce_pieces(kind, totals, walk, last ? dtype : accumulator_of(dtype));
  }
  return totals.reshape(shape);
}

}  // namespace

void require_accumulator(std::string_view operation, const Tensor& x) {
  if (x.dtype() != DType::u64) return;
  throw Error(Reason::invalid_argument, fmt::format("{} does not take u64", operation), "convert it to i64 or f64");
}

Tensor reduce_pieces(Scan kind, const Tensor& x, const Walk& walk, DType dtype, const Tensor* times) {
  Tensor totals = room_for_totals(x, walk, dtype);
  Sweep sweep(x.client(), x.shape());
  sweep.add(x);
  if (times != nullptr) sweep.add(*times);
  sweep.add(totals, Use::write_total);
  sweep.run(reduce_kernel, kind, walk);
  return totals;
}

Tensor sum_of_products(const Tensor& x, const Tensor& times, std::size_t axis) {
  const Tensor totals = reduce_pieces(Scan::sum, x, walk_along(x, axis), DType::f32, &times);
  return totals.shape()[axis] == 1 ? totals : sum(totals, axis, {.keep_axes = true});
}

}  // namespace tensor

Tensor sum(const Tensor& x, const ReducedAxes& axes, ReduceOptions options) {
  return tensor::reduce("sum", Scan::sum, x, axes, options);
}

Tensor min(const Tensor& x, const ReducedAxes& axes, ReduceOptions options) {
  return tensor::reduce("min", Scan::min, x, axes, options);
}

Tensor max(const Tensor& x, const ReducedAxes& axes, ReduceOptions options) {
  return tensor::reduce("max", Scan::max, x, axes, options);
}

Tensor argmax(const Tensor& x, const ReducedAxes& axes, ReduceOptions options) {
  using namespace tensor;
  auto [values, kept, shape, count] = arrange("argmax", x, axes, options, false);
  if (x.empty() || count == 1) return Tensor::zeros(x.client(), shape, DType::i64);
  Shape weights = dense_strides(values.shape());
  std::optional<Tensor> indices;
  while (values.size() > count_of(shape)) {
    const std::size_t axis = next_axis(values, kept);
    Walk walk = walk_along(values, axis);
    walk.counts_to = count;
    const Tensor greatest = room_for_totals(values, walk, accumulator_of(x.dtype()));
    const Tensor found = room_for_totals(values, walk, DType::i64);
    Sweep sweep(x.client(), values.shape());
    sweep.add(values);
    sweep.add(greatest, Use::write_total);
    sweep.add(found, Use::write_total);
    if (indices) sweep.add(*indices);
    // Later passes along this axis find its share already in the indices.
    sweep.add_number(std::exchange(weights[axis], 0));
    sweep.run(argmax_kernel, Scan::max, walk);
    values = greatest;
    indices = found;
  }
  return indices->reshape(shape);
}

}  // namespace anydev
