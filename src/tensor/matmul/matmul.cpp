// Brings the operands to one form, and picks the schedule.

#include <fmt/format.h>

#include "tensor/combine.hpp"
#include "tensor/matmul/product.hpp"
#include "tensor/operands.hpp"
#include "tensor/shape.hpp"

namespace anydev {
namespace tensor {
namespace {

/// A view with a new axis of size 1 at `axis`.
Tensor with_axis(const Tensor& x, std::size_t axis) {
  return x.reshape(joined(joined(part_of(x.shape(), 0, axis), 1), part_of(x.shape(), axis, x.rank())));
}

Shape batch_of(const Tensor& x) { return part_of(x.shape(), 0, std::max<std::size_t>(x.rank(), 2) - 2); }

Shape shape_of_product(const Tensor& a, const Tensor& b) {
  const auto refusal = [&](const char* remedy) {
    return Error(Reason::invalid_argument,
                 fmt::format("the shapes {} and {} cannot be multiplied", to_string(a.shape()), to_string(b.shape())),
                 remedy);
  };
  require_model_dtype("matmul", a);
  if (a.dtype() != b.dtype()) {
    throw Error(Reason::invalid_argument,
                fmt::format("matmul is given {} and {}", to_string(a.dtype()), to_string(b.dtype())),
                "convert one with to(dtype)");
  }
  if (a.rank() == 0 || b.rank() == 0) throw refusal("for a tensor of rank 0, use *");
  if (a.size(-1) != b.size(b.rank() == 1 ? 0 : -2))
    throw refusal("the first must have as many columns as the second has rows");
  std::optional<Shape> shape = common_shape(batch_of(a), batch_of(b));
  if (!shape) throw refusal("before the last two axes, sizes must be equal or one of them 1");
  if (a.rank() > 1) shape->push_back(a.size(-2));
  if (b.rank() > 1) shape->push_back(b.size(-1));
  return *shape;
}

template <Activation Kind>
void finish_as(const Product& product, const Tensor& sums) {
  // A term that is not there is the sum again, which costs no more memory than reading it once.
  map_into(
      product.result,
      [](k::F32 sum, k::F32 scale, k::Bool biased, k::F32 bias, k::Bool has_residual, k::F32 residual) {
        return activate(Kind, sum * scale + k::select(biased, bias, 0)) + k::select(has_residual, residual, 0);
      },
      sums, product.scale, product.bias.has_value(), product.bias.value_or(sums), product.residual.has_value(),
      product.residual.value_or(sums));
}

void finish(const Product& product, const Tensor& sums) {
  using enum Activation;
  constexpr std::array ways{finish_as<none>, finish_as<relu>, finish_as<gelu>, finish_as<gelu_tanh>, finish_as<silu>};
  ways.at(static_cast<std::size_t>(product.activation))(product, sums);
}

/// With one row or one column, each element of the matrix is used once, so this is a reduction.
void multiply_by_a_vector(const Product& product) {
  const bool one_row = product.rows() == 1;
  const Tensor& matrix = one_row ? product.b : product.a;
  finish(product,
         sum_of_products(matrix, (one_row ? product.a : product.b).transpose(), matrix.rank() - (one_row ? 2 : 1)));
}

/// Joins the last batch axis to the rows where `b` is the same along it, as a model's weights are for a batch of
/// inputs.
void join_batches(Product& product) {
  while (product.result.rank() > 2) {
    const std::size_t axis = product.result.rank() - 3;
    const auto continues = [&](const Tensor& x) {
      return x.shape()[axis] == 1 || x.shape()[axis + 1] == 1 ||
             x.strides()[axis] == x.strides()[axis + 1] * x.shape()[axis + 1];
    };
    bool joins = (product.b.shape()[axis] == 1 || product.b.strides()[axis] == 0) && continues(product.a);
    product.for_each_like_result([&](const Tensor& x) { joins &= continues(x); });
    if (!joins) return;
    const auto join_rows = [&](Tensor& x) { x = x.reshape(joined(part_of(x.shape(), 0, axis), {-1, x.size(-1)})); };
    join_rows(product.a);
    product.for_each_like_result(join_rows);
    product.b = product.b.select(static_cast<int>(axis), 0);
  }
}

void multiply(const Tensor& result, const Tensor& a, const Tensor& b, const MatmulOptions& options) {
  Product product{result, a, b, options.bias, options.residual, options.scale, options.activation};
  product.for_each_like_result([&](Tensor& x) {
    require_model_dtype("matmul", x);
    if (x.shape() != result.shape()) x = x.broadcast(result.shape());
  });
  if (result.empty()) return;
  if (a.size(-1) == 0) return finish(product, Tensor::zeros(result.client(), {}));

  const auto add_axis = [&](std::size_t from_end) {
    product.for_each_like_result([&](Tensor& x) { x = with_axis(x, x.rank() - from_end); });
  };
  if (b.rank() == 1) add_axis(0);
  if (a.rank() == 1) add_axis(1);
  const Shape batch = batch_of(product.result);
  // Before anything is copied on their own streams.
  join(result.client(), a);
  join(result.client(), b);
  product.a = a.broadcast(joined(batch, {product.rows(), a.size(-1)}));
  product.b = (b.rank() == 1 ? with_axis(b, 1) : b).broadcast(joined(batch, {a.size(-1), product.columns()}));
  join_batches(product);

  if (product.rows() == 1 || product.columns() == 1) return multiply_by_a_vector(product);
  result.client().properties().vector_lanes != 0 ? multiply_by_panels(product) : multiply_by_tiles(product);
}

}  // namespace
}  // namespace tensor

Tensor matmul(const Tensor& a, const Tensor& b, const MatmulOptions& options) {
  Tensor result = Tensor::uninitialized(a.client(), tensor::shape_of_product(a, b), options.dtype.value_or(a.dtype()));
  tensor::multiply(result, a, b, options);
  return result;
}

void matmul_into(const Tensor& result, const Tensor& a, const Tensor& b, const MatmulOptions& options) {
  using namespace tensor;
  if (const Shape shape = shape_of_product(a, b); shape != result.shape()) {
    throw Error(Reason::invalid_argument, fmt::format("a product of shape {} cannot be stored in the shape {}",
                                                      to_string(shape), to_string(result.shape())));
  }
  require_writable(result);
  const auto disturbs = [&](const std::optional<Tensor>& term) { return term && is_disturbed_by(*term, result); };
  if (!overlap(result, a) && !overlap(result, b) && !disturbs(options.bias) && !disturbs(options.residual))
    return multiply(result, a, b, options);
  const Tensor apart = Tensor::uninitialized(result.client(), result.shape(), result.dtype());
  multiply(apart, a, b, options);
  result.assign(apart);
}

}  // namespace anydev
