// Tiles and warp matrices.

#include "conformance/each_thread.hpp"
#include "errors.hpp"

namespace anydev::testing {
namespace {

using std::uint32_t;

constexpr uint32_t rows = 32;
constexpr uint32_t columns = 64;
constexpr uint32_t depth = 32;

// Small whole numbers, so that every order of summing gives the same bits. No two rows or columns are alike.
auto left_at(const auto& row, const auto& column) { return (row * 7 + column * 3 + row * column) % 37; }
auto right_at(const auto& row, const auto& column) { return (row * 5 + column * 11 + row * column) % 67; }

/// Four warps, with a quarter of the result each.
template <class T>
void multiply(k::Config<k::Order> left_order, k::Config<k::Order> right_order, k::U32 shift, k::Out<float> result) {
  const k::Tile<T> a(rows, depth, *left_order);
  const k::Tile<T> b(depth, columns, *right_order);
  for (auto i : k::range(k::thread_rank(), rows * depth, k::block_size()))
    a[i / depth, i % depth] = k::cast<T>(left_at(i / depth, i % depth));
  for (auto i : k::range(k::thread_rank(), depth * columns, k::block_size()))
    b[i / columns, i % columns] = k::cast<T>(right_at(i / columns, i % columns));
  k::barrier();
  const k::U32 down = k::warp_id() / 2;
  const k::U32 across = k::warp_id() % 2;
  k::WarpMatrix sums(rows / 2, columns / 2);
  for (int twice = 0; twice < 2; ++twice) sums.add_product(a, b, down + shift, across);
  sums.for_each([&](k::U32 row, k::U32 column, k::F32 sum) {
    result[(down * (rows / 2) + row) * columns + across * (columns / 2) + column] = sum;
  });
}

struct Strips {
  k::Order left;
  k::Order right;
  std::uint16_t columns;
  std::uint16_t depth;
};

/// The block makes the second of two pieces side by side, and keeps every third sum.
template <class T>
void multiply_in_strips(k::Config<Strips> form, k::U32 across, k::Out<float> result) {
  const k::Tile<T> a(k::block_size() / 2, form->depth, form->left);
  const k::Tile<T> b(form->depth, 2U * form->columns, form->right);
  for (auto i : k::range(k::thread_rank(), a.rows * a.columns, k::block_size()))
    a[i / a.columns, i % a.columns] = k::cast<T>(left_at(i / a.columns, i % a.columns));
  for (auto i : k::range(k::thread_rank(), b.rows * b.columns, k::block_size()))
    b[i / b.columns, i % b.columns] = k::cast<T>(right_at(i / b.columns, i % b.columns));
  k::barrier();
  k::WarpMatrix sums(16, form->columns);
  for (int twice = 0; twice < 2; ++twice) sums.add_block_product(a, b, 0, across);
  int count = 0;
  sums.for_each([&](k::U32 row, k::U32 column, k::F32 sum) {
    result[(k::warp_id() * 16 + row) * form->columns + column] = count++ % 3 == 0 ? sum : -1;
  });
}

TEST_P(Conformance, ABlockMultipliesTilesInStrips) {
  using enum k::Order;
  const auto check = [&](const auto& kernel, uint32_t threads, Strips form) {
    const auto result = client().zeros<float>(std::size_t{threads} / 2 * form.columns);
    client().launch(kernel, {.blocks = 1, .block = threads}, form, 1, result);
    const auto due = [&](uint32_t i) {
      const uint32_t row = i / form.columns;
      const uint32_t column = i % form.columns;
      uint32_t sum = 0;
      for (uint32_t n = 0; n < form.depth; ++n) sum += left_at(row, n) * right_at(n, form.columns + column);
      const uint32_t own = row / 8 % 2 * (form.columns / 4) + column / 8 * 2 + column % 2;
      return own % 3 == 0 ? static_cast<float>(2 * sum) : -1;
    };
    EXPECT_EQ(client().download(result), tabulate(threads / 2 * form.columns, due)) << kernel.name();
    client().launch(kernel, {.blocks = 1, .block = threads}, form, 2, result);
    EXPECT_TRUE(says(error_of([&] { client().wait(); }), Reason::kernel_fault, kernel.name()));
  };
  check(Kernel("by warps", multiply_in_strips<Half>), 64, {row_major, row_major, 16, 16});
  if (!client().properties().matrix_groups) return;
  check(Kernel("nn", multiply_in_strips<Half>), 256, {row_major, row_major, 128, 128});
  check(Kernel("tt", multiply_in_strips<BFloat16>), 256, {column_major, column_major, 64, 128});
  check(Kernel("nt", multiply_in_strips<BFloat16>), 128, {row_major, column_major, 192, 64});
  check(Kernel("swizzled, by warps", multiply_in_strips<Half>), 64, {row_major, row_major, 32, 64});
}

float due_at(uint32_t i) {
  uint32_t sum = 0;
  for (uint32_t n = 0; n < depth; ++n) sum += left_at(i / columns, n) * right_at(n, i % columns);
  return static_cast<float>(2 * sum);
}

TEST_P(Conformance, AWarpMatrixMultipliesTilesOfEachTypeAndOrder) {
  using enum k::Order;
  const auto check = [&](const auto& kernel, k::Order left, k::Order right) {
    const auto result = client().zeros<float>(std::size_t{rows} * columns);
    client().launch(kernel, {.blocks = 1, .block = 128}, left, right, 0, result);
    EXPECT_EQ(client().download(result), tabulate(rows * columns, due_at)) << kernel.name();
  };
  check(Kernel("f16", multiply<Half>), row_major, row_major);
  check(Kernel("f16", multiply<Half>), column_major, column_major);
  check(Kernel("bf16", multiply<BFloat16>), row_major, column_major);
  check(Kernel("f32", multiply<float>), column_major, row_major);
}

TEST_P(Conformance, APieceOutsideTheTilesAddsNothingAndFaults) {
  const auto result = client().zeros<float>(std::size_t{rows} * columns);
  client().launch(Kernel("shifted", multiply<Half>), {.blocks = 1, .block = 128}, k::Order::row_major,
                  k::Order::row_major, 1, result);
  EXPECT_TRUE(says(error_of([&] { client().wait(); }), Reason::kernel_fault, "shifted"));
  constexpr uint32_t half = rows * columns / 2;
  EXPECT_EQ(client().download(result), tabulate(2 * half, [](uint32_t i) { return i < half ? due_at(i + half) : 0; }));
}

TEST_P(Conformance, ATileIsCheckedAlongEachAxis) {
  const Kernel poke{"poke", [](k::I32 column) { k::Tile<float>(4, 4)[0, column] = 1; }};
  client().launch(poke, {.blocks = 1, .block = 1}, 4);
  EXPECT_TRUE(says(error_of([&] { client().wait(); }), Reason::kernel_fault, "poke"));
}

using Pack = Vec<uint32_t, 4>;

/// Each of two threads copies one pack to its row, from a column on, and then gives the other's row.
void copy_rows(k::Config<bool> waits, k::U32 column, k::U32 shift, k::In<Pack> from, k::Out<uint32_t> to) {
  const k::Tile<uint32_t> tile(2, 8);
  const k::U32 row = k::thread_rank();
  tile.start_copy(row, column, from, row + shift, row != shift - 1);
  k::end_batch();
  k::await_copies(*waits ? 0 : 1);
  k::barrier();
  for (uint32_t n = 0; n < 4; ++n) to[row * 4 + n] = tile[1 - row, (column + n) % 8];
}

TEST_P(Conformance, ACopyToATileArrivesOnceItIsAwaited) {
  using Words = std::vector<uint32_t>;
  const Kernel kernel("copy_rows", copy_rows);
  const auto from = client().upload(Words{1, 2, 3, 4, 5, 6, 7, 8}).as<Pack>();
  const auto to = client().zeros<uint32_t>(8);
  const auto run = [&](bool waits, uint32_t column, uint32_t shift) {
    client().launch(kernel, {.blocks = 1, .block = 2}, waits, column, shift, from, to);
    return client().download(to);
  };
  EXPECT_EQ(run(true, 4, 0), (Words{5, 6, 7, 8, 1, 2, 3, 4}));
  EXPECT_EQ(run(true, 3, 0), (Words{5, 6, 7, 8, 1, 2, 3, 4}));
  // Row 0 is not wanted, and row 1 is outside the buffer.
  EXPECT_TRUE(says(error_of([&] { run(true, 0, 1); }), Reason::kernel_fault, "copy_rows"));
  EXPECT_EQ(client().download(to), Words(8));
  for (const uint32_t outside : {5, 8})
    EXPECT_TRUE(says(error_of([&] { run(true, outside, 0); }), Reason::kernel_fault, "copy_rows"));
  if (GetParam() == "checker") {
    EXPECT_TRUE(says(error_of([&] { run(false, 0, 0); }), Reason::kernel_fault, "unset"));
  }
}

TEST(WarpMatrix, SizesAndTypesThatDoNotFitAreRefused) {
  const auto refusal = [](auto body, int block = 32) {
    return error_of([&] { interpreter().launch(Kernel("misfit", body), {.blocks = 1, .block = block}); });
  };
  constexpr Reason invalid = Reason::invalid_kernel;
  EXPECT_TRUE(says(refusal([] { k::WarpMatrix(16, 24); }), invalid, "16 x 24", "matrix_test.cpp"));
  EXPECT_TRUE(says(refusal([] { k::WarpMatrix(16, 16); }, 48), invalid, "48 threads"));
  EXPECT_TRUE(says(refusal([] { k::WarpMatrix(16, 16).add_product(k::Tile<Half>(16, 32), k::Tile<Half>(16, 16)); }),
                   invalid, "16 x 32 and 16 x 16"));
  EXPECT_TRUE(says(refusal([] { k::WarpMatrix(16, 16).add_product(k::Tile<Half>(16, 16), k::Tile<float>(16, 16)); }),
                   invalid, "types"));
  EXPECT_TRUE(says(refusal([] { k::Tile<float>(0, 16); }), invalid, "0 elements"));
}

}  // namespace
}  // namespace anydev::testing
