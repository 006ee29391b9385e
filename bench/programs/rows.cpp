// anydev's kernels for workloads/rows.hpp. The peers' are the .cl and .wgsl files beside this one.

#include "sides/anydev.hpp"

namespace bench {
namespace {

namespace k = anydev::lang;
using anydev::Kernel;
using std::uint32_t;

/// Where this thread's row starts. Threads past the last row exit.
k::U32 own_row(const k::U32& rows, const k::U32& columns) {
  k::exit_if(k::global_id().x >= rows);
  return k::global_id().x * columns;
}

void softmax_row(k::In<float> x, k::InOut<float> y, k::U32 rows, k::U32 columns) {
  auto row = own_row(rows, columns);
  k::Var<float> top = -1e30F;
  for (auto i : k::range(columns)) top = k::max(top, x[row + i]);
  k::Var<float> sum;
  for (auto i : k::range(columns)) {
    y[row + i] = k::exp(x[row + i] - top);
    sum += y[row + i];
  }
  for (auto i : k::range(columns)) y[row + i] /= sum;
}

void norm_row(k::In<float> x, k::Out<float> y, k::U32 rows, k::U32 columns) {
  auto row = own_row(rows, columns);
  k::Var<float> sum;
  for (auto i : k::range(columns)) sum += x[row + i];
  auto mean = sum / k::cast<float>(columns);
  k::Var<float> squares;
  for (auto i : k::range(columns)) squares += (x[row + i] - mean) * (x[row + i] - mean);
  auto scale = k::rsqrt(squares / k::cast<float>(columns) + 1e-5F);
  for (auto i : k::range(columns)) y[row + i] = (x[row + i] - mean) * scale;
}

void scan_row(k::In<float> x, k::Out<float> y, k::U32 rows, k::U32 columns) {
  auto row = own_row(rows, columns);
  k::Var<float> sum;
  for (auto i : k::range(columns)) {
    sum += x[row + i];
    y[row + i] = sum;
  }
}

void embed_row(k::In<uint32_t> tokens, k::In<float> table, k::Out<float> y, k::U32 rows, k::U32 columns) {
  auto row = own_row(rows, columns);
  auto entry = tokens[k::global_id().x] * columns;
  for (auto i : k::range(columns)) y[row + i] = table[entry + i];
}

void hamming_row(k::In<uint32_t> codes, k::In<uint32_t> query, k::Out<uint32_t> distances, k::U32 rows,
                 k::U32 columns) {
  auto row = own_row(rows, columns);
  k::Var<uint32_t> distance;
  for (auto i : k::range(columns)) distance += k::popcount(codes[row + i] ^ query[i]);
  distances[k::global_id().x] = distance;
}

const Offer offer{Kernel{"softmax_row", softmax_row}, Kernel{"norm_row", norm_row}, Kernel{"scan_row", scan_row},
                  Kernel{"embed_row", embed_row}, Kernel{"hamming_row", hamming_row}};

}  // namespace
}  // namespace bench
