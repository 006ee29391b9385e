#include "tensor/matmul/product.hpp"

#include <numbers>

#include "tensor/shape.hpp"

namespace anydev::tensor {

k::F32 activate(Activation activation, const k::F32& x) {
  const auto times_sigmoid_of = [&](const k::F32& gate) { return x / (1 + k::exp(-gate)); };
  switch (activation) {
    case Activation::relu: return k::select(x < 0, 0, x);
    case Activation::gelu: return 0.5 * x * (1 + k::erf(x * (std::numbers::sqrt2 / 2)));
    // Half of 1 + tanh(u) is the sigmoid of 2u.
    case Activation::gelu_tanh:
      return times_sigmoid_of(2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi * x * (1 + 0.044715 * x * x));
    case Activation::silu: return times_sigmoid_of(x);
    default: return x;
  }
}

ProductForm pass(Call& call, const Product& product, Packs packs) {
  std::array matrices = product.matrices();
  const auto count = static_cast<std::size_t>(std::ranges::remove(matrices, nullptr).begin() - matrices.begin());
  const std::size_t batch_axes = product.result.rank() - 2;
  ProductForm form{product.activation, product.bias.has_value(), product.residual.has_value(), {}, {}};
  std::array<Shape, 5> strides;
  call.add({product.rows(), product.columns(), product.depth(), bits_of(product.scale)});
  for (std::size_t i = 0; i < count; ++i) {
    const Tensor& matrix = *matrices.at(i);
    const std::int64_t pack = i < packs.size() ? packs.at(i) : 1;
    Shape& own = strides.at(i) = matrix.strides();
    for (std::size_t axis = 0; pack > 1 && axis < own.size(); ++axis) own[axis] = own[axis] == 1 ? 1 : own[axis] / pack;
    form.dtypes.at(i) = matrix.dtype();
    form.steps.at(i) = matrix.size(-1) == 1 || matrix.strides()[batch_axes + 1] == 1 ? Step::unit : Step::any;
    call.add(matrix, pack);
    call.add({matrix.offset() / pack, own[batch_axes], own[batch_axes + 1]});
  }
  Loops(part_of(product.result.shape(), 0, batch_axes), std::span(strides).first(count)).pass(call);
  return form;
}

template <class I>
TracedProduct<I>::TracedProduct(Parameters& parameters, const ProductForm& form, const Number& batch, Packs packs)
    : rows(parameters.next<I>()),
      columns(parameters.next<I>()),
      depth(parameters.next<I>()),
      scale_(parameters.next<float>()),
      form_(form) {
  const std::size_t count = 3 + (form.biased ? 1 : 0) + (form.has_residual ? 1 : 0);
  const std::size_t layouts = parameters.skip(3 * count);
  std::vector<k::Var<I>> starts;
  starts.reserve(count);
  for (std::size_t i = 0; i < count; ++i) starts.emplace_back(Parameters::at<I>(layouts + 3 * i));
  TracedLoops(parameters, count).advance(starts, batch);
  for (std::size_t i = 0; i < count; ++i) {
    matrices_.push_back({parameters.next_buffer(form.dtypes.at(i), i == 0, i < packs.size() ? packs.at(i) : 1),
                         starts[i], Parameters::at<I>(layouts + 3 * i + 1),
                         form.steps.at(i) == Step::unit ? Number(1) : Parameters::at<I>(layouts + 3 * i + 2)});
  }
}

template <class I>
k::F32 TracedProduct<I>::finish(const Number& row, const Number& column, const k::F32& sum,
                                const k::Bool& inside) const {
  const auto element_of = [&](const Matrix& matrix) {
    k::Var<float> element;
    for (auto _ : k::when(inside)) element = matrix.elements.template load<float>(matrix.place(row, column));
    return k::F32(element);
  };
  const k::F32 active =
      activate(form_.activation, form_.biased ? sum * scale_ + element_of(matrices_[3]) : sum * scale_);
  return form_.has_residual ? active + element_of(matrices_.back()) : active;
}

template <class I>
void TracedProduct<I>::store(const Number& row, const Number& column, std::span<const k::F32> pack) const {
  const Matrix& result = matrices_[0];
  const Number place = result.place(row, column / static_cast<I>(pack.size()));
  std::vector<k::detail::Place> places;
  std::vector<Handle> values;
  for (std::uint32_t n = 0; n < pack.size(); ++n) {
    places.push_back(result.elements.place(place, n));
    values.push_back(pack[n].handle());
  }
  result.elements.store(places, values);
}

template class TracedProduct<std::uint32_t>;
template class TracedProduct<std::uint64_t>;

}  // namespace anydev::tensor
