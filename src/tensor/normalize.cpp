// Softmax and the norms. One kernel goes over a line several times while it is in the cache; a line too long for one
// team is done by reductions and a map.

#include <fmt/format.h>

#include "tensor/combine.hpp"
#include "tensor/operands.hpp"
#include "tensor/shape.hpp"

namespace anydev {
namespace tensor {
namespace {

using Floats = std::vector<k::F32>;

Floats each(const Floats& values, const auto& function) {
  Floats results;
  results.reserve(values.size());
  for (const k::F32& value : values) results.push_back(function(value));
  return results;
}

/// Operands: the values and the results.
void trace_softmax(const Swept<bool>& form) {
  for_each_line(form.sweep, [&](const auto& line, Parameters&) {
    const auto inputs = line.hold(0);
    const auto greater = [](const k::F32& a, const k::F32& b) { return k::select(b > a, b, a); };
    k::Var<float> own_peak = std::numeric_limits<float>::lowest();
    // A NaN may hide others from the peak, but makes every result NaN anyway.
    line.walk([&](const auto& places) { own_peak = greater(own_peak, fold<float>(inputs(places), greater)); });
    const k::F32 peak = line.template join<float>(ir::Op::max, own_peak);

    k::Var<float> own_total;
    const auto powers = line.walk_and_keep(
        [&](const auto& places) { return each(inputs(places), [&](const k::F32& x) { return k::exp(x - peak); }); },
        [&](const Floats& values) { own_total += total_of(values); });
    const k::F32 scale = 1 / line.template join<float>(ir::Op::add, own_total);
    line.walk([&](const auto& places) {
      const Floats values = powers(places);
      line.store_each(1, places, [&](std::size_t n) { return values[n] * scale; });
    });
  });
}

struct NormForm {
  bool centred;
  bool weighted;
  bool biased;
};

/// Operands: the values, the results, then the weight and the bias if there are any.
void trace_norm(const Swept<NormForm>& form) {
  const NormForm norm = form.own;
  for_each_line(form.sweep, [&](const auto& line, Parameters& parameters) {
    const k::F32 length = parameters.next<float>();
    const k::F32 epsilon = parameters.next<float>();
    const auto inputs = line.hold(0);
    const auto mean_of = [&](const auto& term) {
      k::Var<float> own;
      line.walk([&](const auto& places) { own += total_of(each(inputs(places), term)); });
      return line.template join<float>(ir::Op::add, own) / length;
    };
    const k::F32 mean = norm.centred ? mean_of(std::identity()) : k::F32(0);
    const auto centred = [&](const k::F32& x) { return norm.centred ? x - mean : x; };
    const k::F32 scale = 1 / k::sqrt(mean_of([&](const k::F32& x) { return centred(x) * centred(x); }) + epsilon);
    line.walk([&](const auto& places) {
      const Floats values = inputs(places);
      const Floats weights = norm.weighted ? line.template load<float>(2, places) : Floats();
      const Floats biases = norm.biased ? line.template load<float>(norm.weighted ? 3 : 2, places) : Floats();
      line.store_each(1, places, [&](std::size_t n) {
        const k::F32 weighted = norm.weighted ? centred(values[n]) * scale * weights[n] : centred(values[n]) * scale;
        return norm.biased ? weighted + biases[n] : weighted;
      });
    });
  });
}

const FormKernel softmax_kernel("softmax", trace_softmax);
const FormKernel norm_kernel("norm", trace_norm);

/// Empty if the lines are too long to be one piece each.
std::optional<Walk> walk_whole_lines(const Tensor& x, std::size_t axis) {
  constexpr std::int64_t most_pieces = 8;
  constexpr std::int64_t longest_across = 1024;
  Walk walk = walk_along(x, axis);
  if (x.shape()[axis] > (walk.across ? longest_across : std::min(most_pieces * walk.piece, longest_kept_line)))
    return std::nullopt;
  walk.piece = x.shape()[axis];
  walk.in_passes = true;
  return walk;
}

void normalize_long_lines(const Tensor& result, const Tensor& x, bool centred, const NormOptions& options) {
  const std::size_t axis = x.rank() - 1;
  const auto length = static_cast<double>(x.size(-1));
  const Tensor one = Tensor::full(x.client(), {}, 1);
  const Tensor terms = centred ? x - sum_of_products(x, one, axis) / length : x;
  map_into(
      result,
      [](k::F32 term, k::F32 squares, k::F32 count, k::F32 epsilon, k::F32 weight, k::F32 bias) {
        return term / k::sqrt(squares / count + epsilon) * weight + bias;
      },
      terms, sum_of_products(terms, terms, axis), length, options.epsilon, options.weight.value_or(one),
      options.bias ? *options.bias : Tensor::zeros(x.client(), {}));
}

Tensor normalize(std::string_view operation, const Tensor& x, bool centred, const NormOptions& options) {
  require_model_dtype(operation, x);
  const std::int64_t length = x.size(-1);
  for (const auto& [name, given] : {std::pair{"weight", &options.weight}, {"bias", &options.bias}}) {
    if (!*given) continue;
    require_model_dtype(operation, **given);
    if ((*given)->shape() == Shape(length)) continue;
    throw Error(Reason::invalid_argument, fmt::format("a {} of shape {} does not fit the last axis of the shape {}",
                                                      name, to_string((*given)->shape()), to_string(x.shape())));
  }
  Tensor result = Tensor::uninitialized(x.client(), x.shape(), x.dtype());
  if (x.empty()) return result;
  const std::optional<Walk> walk = walk_whole_lines(x, x.rank() - 1);
  if (!walk) {
    normalize_long_lines(result, x, centred, options);
    return result;
  }
  Sweep sweep(x.client(), x.shape());
  sweep.add(x);
  sweep.add(result, Use::write);
  if (options.weight) sweep.add(*options.weight);
  if (options.bias) sweep.add(*options.bias);
  sweep.add_number(bits_of(static_cast<float>(length)));
  sweep.add_number(bits_of(options.epsilon));
  sweep.run(norm_kernel, {centred, options.weight.has_value(), options.bias.has_value()}, *walk);
  return result;
}

}  // namespace
}  // namespace tensor

Tensor softmax(const Tensor& x, int axis) {
  using namespace tensor;
  require_model_dtype("softmax", x);
  const std::size_t along = x.shape().place_of(axis);
  Tensor result = Tensor::uninitialized(x.client(), x.shape(), x.dtype());
  if (x.empty()) return result;
  if (const std::optional<Walk> walk = walk_whole_lines(x, along)) {
    Sweep sweep(x.client(), x.shape());
    sweep.add(x);
    sweep.add(result, Use::write);
    sweep.run(softmax_kernel, false, *walk);
    return result;
  }
  const Tensor powers = x.dtype() == DType::f32 ? result : Tensor::uninitialized(x.client(), x.shape());
  map_into(
      powers, [](k::F32 value, k::F32 peak) { return k::exp(value - peak); }, x, max(x, axis, {.keep_axes = true}));
  map_into(
      result, [](k::F32 power, k::F32 total) { return power / total; }, powers, sum(powers, axis, {.keep_axes = true}));
  return result;
}

Tensor layer_norm(const Tensor& x, const NormOptions& options) {
  return tensor::normalize("layer_norm", x, true, options);
}

Tensor rms_norm(const Tensor& x, const NormOptions& options) {
  return tensor::normalize("rms_norm", x, false, options);
}

}  // namespace anydev
