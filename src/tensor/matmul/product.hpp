#pragma once

// A batch of matrix products, as each schedule receives it and as its kernel sees it.

#include <anydev/tensor/operations.hpp>

#include "tensor/loops.hpp"
#include "tensor/sweep.hpp"

namespace anydev::tensor {

/// All have the same axes in front. None is empty, and the result overlaps no other.
struct Product {
  Tensor result;
  Tensor a;
  Tensor b;
  std::optional<Tensor> bias;
  std::optional<Tensor> residual;
  float scale;
  Activation activation;

  /// In the order above; null for one that is not there.
  std::array<const Tensor*, 5> matrices() const {
    return {&result, &a, &b, bias ? &*bias : nullptr, residual ? &*residual : nullptr};
  }
  /// Those that have the result's shape.
  void for_each_like_result(const auto& visit) {
    visit(result);
    if (bias) visit(*bias);
    if (residual) visit(*residual);
  }

  std::int64_t rows() const { return result.size(-2); }
  std::int64_t columns() const { return result.size(-1); }
  std::int64_t depth() const { return a.size(-1); }
  std::int64_t batches() const { return result.size() / (rows() * columns()); }
};

/// In register tiles over panels of `b`, for a CPU.
void multiply_by_panels(const Product& product);
/// In tiles of shared memory, for a GPU.
void multiply_by_tiles(const Product& product);

k::F32 activate(Activation activation, const k::F32& x);

/// What every schedule's kernel is compiled for. The arrays are for the matrices that are there.
struct ProductForm {
  Activation activation;
  bool biased;
  bool has_residual;
  std::array<DType, 5> dtypes;
  /// From one column to the next.
  std::array<Step, 5> steps;
};

/// The elements of the result, of `a` and of `b` that are moved as one. A pack runs along an axis whose stride is 1,
/// which for the result is the last.
using Packs = std::array<std::uint8_t, 3>;
inline constexpr Packs no_packs{1, 1, 1};

/// Passes what `TracedProduct` takes. The other strides of a packed operand then count packs.
ProductForm pass(Call& call, const Product& product, Packs packs = no_packs);

/// One product of the batch.
template <class I>
class TracedProduct {
 public:
  using Number = k::Value<I>;

  struct Matrix {
    Elements elements;
    Number start;
    Number row_stride;
    Number column_stride;

    Number place(const Number& row, const Number& column) const {
      return start + row * row_stride + column * column_stride;
    }
  };

  TracedProduct(Parameters& parameters, const ProductForm& form, const Number& batch, Packs packs = no_packs);

  const Matrix& a() const { return matrices_[1]; }
  const Matrix& b() const { return matrices_[2]; }
  /// An element of the result, from its sum. Unless it is `inside` the result, nothing is read for it.
  k::F32 finish(const Number& row, const Number& column, const k::F32& sum, const k::Bool& inside = true) const;
  /// One pack of the result, which starts at that column.
  void store(const Number& row, const Number& column, std::span<const k::F32> pack) const;

  const Number rows;
  const Number columns;
  const Number depth;

 private:
  k::F32 scale_;
  ProductForm form_;
  std::vector<Matrix> matrices_;
};

}  // namespace anydev::tensor
