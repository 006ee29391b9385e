#include <fmt/core.h>

#include "harness/cases.hpp"
#include "workloads/images.hpp"
#include "workloads/lookups.hpp"
#include "workloads/numerics.hpp"
#include "workloads/rows.hpp"
#include "workloads/wide.hpp"

namespace bench {
namespace {

constexpr ClassicSizes sizes{1U << 25U, 4096, 1024, 2048};

const Register kernels{{
    .id = "cpu.kernels",
    .peer = "the faster of PoCL and wgpu",
    .target = 2.5,
    .least = 1,
    .cases = classic_cases(sizes, against_pocl_and_wgpu),
}};

const Register kernels_ispc{{
    .id = "cpu.kernels_ispc",
    .peer = "ISPC, restructured by hand",
    .target = 0.75,
    .cases = classic_cases(sizes, against_ispc),
}};

template <class... Size>
Case portable(const char* name, Workload (*make)(Size...), std::type_identity_t<Size>... sizes) {
  return running(name, [=] { return make(sizes...); }, against_pocl_and_wgpu);
}

const Register kernels_wide{{
    .id = "cpu.kernels_wide",
    .peer = "the faster of PoCL and wgpu",
    .target = 2,
    .least = 1,
    .cases = {portable("stencil", stencil, 3001, 2003, 4), portable("histogram", histogram, 4'000'037),
              portable("prefix_sum", prefix_sum, 3'000'017), portable("nbody", nbody, 6007),
              portable("sparse_product", sparse_product, 300'007), portable("bitonic_sort", bitonic_sort, 250'007),
              portable("shuffle_sum", shuffle_sum, 20'000'003), portable("attention", attention, 3, 777)},
}};

const Register kernels_more{{
    .id = "cpu.kernels_more",
    .peer = "the faster of PoCL and wgpu",
    .target = 2,
    .least = 1,
    .cases = {portable("convolution", convolution, 1283, 719, 3),
              portable("to_grey", to_grey, 12'000'004),
              portable("median_filter", median_filter, 1021, 517),
              portable("max_pool", max_pool, 256, 113, 3, 2),
              portable("rotation", rotation, 1999),
              portable("plain_transpose", plain_transpose, 3001, 1777),
              portable("rows_times_vector", rows_times_vector, 4001, 1531),
              portable("plain_matmul", plain_matmul, 389),
              portable("layer_norm", layer_norm, 8191, 771),
              portable("strided_triad", strided_triad, 10'000'019, 160),
              portable("black_scholes", black_scholes, 2'000'003),
              portable("laplace", laplace, 191),
              portable("fourier", fourier, 18),
              portable("monte_carlo", monte_carlo, 10'007, 301),
              portable("binary_search", binary_search, 1'000'003, 200'003),
              portable("embedding", embedding, 8191, 771),
              portable("compaction", compaction, 2'000'003),
              portable("count_keys", count_keys, 1'000'003, 1009),
              portable("nearest_centre", nearest_centre, 60'013, 17, 19),
              portable("shortest_paths", shortest_paths, 251),
              portable("match_lengths", match_lengths, 2'000'003)},
}};

const Register kernels_rows{{
    .id = "cpu.kernels_rows",
    .peer = "the faster of PoCL and wgpu",
    .target = 2,
    .least = 1,
    .cases = {portable("softmax", softmax_by_rows, 5003, 601), portable("layer_norm", layer_norm_by_rows, 5003, 771),
              portable("running_sums", running_sums, 5003, 601), portable("embedding", embedding_by_rows, 8191, 391),
              portable("hamming", hamming_distances, 30'011, 131)},
}};

/// A workload whose kernels check their own bounds, in blocks of another shape.
template <class... Size>
Case reshaped(const char* name, Shape block, Workload (*make)(Size...), std::type_identity_t<Size>... sizes) {
  const auto remake = [=] {
    Workload workload = make(sizes...);
    for (Step& step : workload.job.steps) {
      for (std::size_t axis = 0; axis < block.size(); ++axis)
        step.blocks.at(axis) = blocks_for(step.blocks.at(axis) * workload.job.block.at(axis), block.at(axis));
    }
    workload.job.block = block;
    return workload;
  };
  return running(fmt::format("{}/{}x{}", name, block[0], block[1]), remake, against_pocl_and_wgpu);
}

const Register kernels_shapes{{
    .id = "cpu.kernels_shapes",
    .peer = "the faster of PoCL and wgpu",
    .target = 2,
    .least = 1,
    .cases = {reshaped("stencil", {4, 8}, stencil, 1501, 1003, 4),
              reshaped("stencil", {10, 10}, stencil, 1501, 1003, 4),
              reshaped("stencil", {20, 20}, stencil, 1501, 1003, 4),
              unscored(reshaped("stencil", {1, 64}, stencil, 1501, 1003, 4)),
              reshaped("stencil", {1024, 1}, stencil, 1501, 1003, 4),
              reshaped("plain_matmul", {8, 8}, plain_matmul, 389), reshaped("plain_matmul", {7, 5}, plain_matmul, 389),
              reshaped("plain_matmul", {32, 32}, plain_matmul, 389), reshaped("to_grey", {33, 1}, to_grey, 2'000'004),
              reshaped("to_grey", {1000, 1}, to_grey, 2'000'004),
              reshaped("binary_search", {100, 1}, binary_search, 1'000'003, 200'003),
              portable("convolution/tiny", convolution, 19, 7, 2),
              portable("binary_search/tiny", binary_search, 37, 101), portable("count_keys/tiny", count_keys, 301, 17),
              portable("plain_transpose/huge", plain_transpose, 6007, 5501),
              portable("embedding/huge", embedding, 43'003, 771),
              portable("count_keys/huge", count_keys, 16'000'057, 1'000'003)},
}};

}  // namespace
}  // namespace bench
