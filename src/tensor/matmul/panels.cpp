// A block is one group of the CPU's vectors, and each of its threads has a column. It copies its columns of `b` into a
// panel, as f32, and runs a few rows of `a` at a time down that: each element of `a` is a scalar that meets a whole row
// of the panel, and the sums fill the vector registers.

#include "tensor/matmul/product.hpp"
#include "tensor/shape.hpp"

namespace anydev::tensor {
namespace {

using Number = k::U64;

/// The panel and the block's sums stay in the second-level cache.
constexpr std::uint64_t panel_depth = 512;
constexpr std::int64_t most_block_rows = 288;
/// How much of each column is staged at a time, where `b`'s columns are dense.
constexpr std::uint64_t staged_depth = 128;

struct PanelsForm {
  ProductForm product;
  std::uint8_t rows_in_registers;
  bool dense_columns;
};

/// Copies `depth` rows of `b`, from `front` on, for the block's columns from `left`. Those past the end are never
/// stored from, but must not be subnormal, which would be slow.
void fill_panel(const k::Shared<float>& panel, const TracedProduct<std::uint64_t>& product, const Number& front,
                const Number& depth, const Number& left) {
  const std::uint64_t width = k::block_size();
  const Number own = k::thread_rank();
  const auto element = [&](const Number& i) {
    return product.b().elements.load<float>(product.b().place(front + i, left + own));
  };
  for (auto _ : k::when(left + width <= product.columns)) {
    for (const Number& i : k::range(depth)) panel[i * width + own] = element(i);
  }
  for (auto _ : k::otherwise()) {
    for (const Number& i : k::range(depth)) {
      k::Var<float> value;
      for (auto _ : k::when(left + own < product.columns)) value = element(i);
      panel[i * width + own] = value;
    }
  }
}

/// The same where columns are dense: threads read along each column together, and then each takes its own.
void fill_panel_by_columns(const k::Shared<float>& panel, const TracedProduct<std::uint64_t>& product,
                           const Number& front, const Number& depth, const Number& left) {
  const std::uint64_t width = k::block_size();
  const Number own = k::thread_rank();
  // A cache line more than a power of two, so that the columns fall in different sets.
  constexpr std::uint64_t pitch = staged_depth + 16;
  const k::Shared<float> staged(width * pitch);
  const auto& b = product.b();
  for (const Number& done : k::range(Number(0), depth, staged_depth)) {
    const Number count = k::min(depth - done, staged_depth);
    for (const Number& column : k::range(width)) {
      const Number start = b.start + k::min(left + column, product.columns - 1) * b.column_stride + front + done;
      for (auto _ : k::when(count == staged_depth)) {
        for (std::uint64_t i = 0; i < staged_depth; i += width)
          staged[column * pitch + own + i] = b.elements.load<float>(start + own + i);
      }
      for (auto _ : k::otherwise()) {
        for (const Number& i : k::range(own, count, width))
          staged[column * pitch + i] = b.elements.load<float>(start + i);
      }
    }
    k::barrier();
    for (const Number& i : k::range(count)) panel[(done + i) * width + own] = staged[own * pitch + i];
    k::barrier();
  }
}

void trace_panels(const PanelsForm& form) {
  Parameters parameters;
  const Number panels = parameters.next<std::uint64_t>();
  const Number stripes = parameters.next<std::uint64_t>();
  const Number stripe_rows = parameters.next<std::uint64_t>();
  const Number first_block = parameters.next<std::uint64_t>();
  const Number block = first_block + k::block_id().x;
  const TracedProduct<std::uint64_t> product(parameters, form.product, block / panels / stripes);
  const std::uint64_t width = k::block_size();
  const std::uint64_t held_rows = form.rows_in_registers;
  const Number own = k::thread_rank();
  const Number left = block % panels * width;
  const Number top = block / panels % stripes * stripe_rows;
  const Number rows = k::min(stripe_rows, product.rows - top);

  const k::Shared<float> panel(panel_depth * width);
  const k::Shared<float> sums(most_block_rows * width);
  for (const Number& front : k::range(Number(0), product.depth, panel_depth)) {
    const Number depth = k::min(product.depth - front, panel_depth);
    (form.dense_columns ? fill_panel_by_columns : fill_panel)(panel, product, front, depth, left);

    for (const Number& row : k::range(Number(0), rows, held_rows)) {
      std::vector<k::Var<float>> held(held_rows);
      std::vector<Number> starts;
      starts.reserve(held_rows);
      // Rows past the end repeat the last, and are not stored.
      for (std::uint64_t r = 0; r < held_rows; ++r)
        starts.push_back(product.a().place(top + k::min(row + r, rows - 1), front));
      for (const Number& i : k::range(depth)) {
        const k::F32 right = panel[i * width + own];
        for (std::uint64_t r = 0; r < held_rows; ++r)
          held[r] += product.a().elements.load<float>(starts[r] + i) * right;
      }
      for (auto _ : k::when(front != 0)) {
        for (std::uint64_t r = 0; r < held_rows; ++r) held[r] += sums[(row + r) * width + own];
      }
      for (std::uint64_t r = 0; r < held_rows; ++r) sums[(row + r) * width + own] = held[r];
    }
  }
  for (auto _ : k::when(left + own < product.columns)) {
    for (const Number& row : k::range(rows))
      product.store(top + row, left + own, std::array{product.finish(top + row, left + own, sums[row * width + own])});
  }
}

const FormKernel panels_kernel("matmul", trace_panels);

/// In that dtype with dense rows, each element once however often it is broadcast.
Tensor with_dense_rows(const Tensor& matrix, DType dtype) {
  if (matrix.dtype() == dtype && (matrix.size(-1) == 1 || matrix.strides()[matrix.rank() - 1] == 1)) return matrix;
  Tensor distinct = matrix;
  for (int axis = 0; axis + 1 < static_cast<int>(matrix.rank()); ++axis) {
    if (matrix.strides()[static_cast<std::size_t>(axis)] == 0) distinct = distinct.slice(axis, 0, 1);
  }
  const Tensor dense = Tensor::uninitialized(matrix.client(), distinct.shape(), dtype);
  dense.assign(distinct);
  return dense.broadcast(matrix.shape());
}

}  // namespace

void multiply_by_panels(const Product& given) {
  const Client& client = given.result.client();
  const Properties& device = client.properties();
  // Six rows of four vectors fill 32 registers, and of two, 16. A narrow result takes more rows of one.
  const bool narrow = given.columns() <= device.vector_lanes;
  const std::uint32_t width = device.vector_lanes * (narrow ? 1 : device.vector_lanes == 16 ? 4 : 2);
  const std::int64_t held_rows = narrow ? 8 : 6;
  const std::int64_t panels = ceil_div(given.columns(), width);
  // More stripes give every thread work, at the cost of copying each panel again.
  const std::int64_t wanted =
      std::clamp<std::int64_t>(ceil_div(2 * std::int64_t{device.processors}, panels * given.batches()), 1,
                               ceil_div(given.rows(), 8 * held_rows));
  const std::int64_t least = std::max(wanted, ceil_div(given.rows(), most_block_rows));
  const std::int64_t stripe_rows = ceil_div(ceil_div(given.rows(), least), held_rows) * held_rows;
  const std::int64_t stripes = ceil_div(given.rows(), stripe_rows);

  Product product = given;
  product.a = with_dense_rows(given.a, DType::f32);
  if (stripes > 2) product.b = with_dense_rows(given.b, given.b.dtype());
  const Shape& strides = product.b.strides();
  const bool dense_columns = strides[strides.size() - 1] != 1 && strides[strides.size() - 2] == 1;
  const std::int64_t blocks = product.batches() * stripes * panels;
  for (std::int64_t first = 0; first < blocks; first += device.max_blocks[0]) {
    Call call(client);
    call.add({panels, stripes, stripe_rows, first});
    call.launch(panels_kernel, {pass(call, product), static_cast<std::uint8_t>(held_rows), dense_columns},
                std::min<std::int64_t>(blocks - first, device.max_blocks[0]), width);
  }
}

}  // namespace anydev::tensor
