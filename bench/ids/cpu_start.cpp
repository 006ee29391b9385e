#include "harness/sides.hpp"
#include "workloads/classic.hpp"

namespace bench {
namespace {

std::vector<Case> cold_cases() {
  Case scored = starting_cold("saxpy", [] { return saxpy(1024); }, pocl_and_wgpu);
  scored.note = "Numba is not run.";
  Case reported = starting_cold("softmax", [] { return softmax(4, 1024); }, pocl_and_wgpu);
  reported.scored = false;
  return {scored, reported};
}

const Register cold_start{{
    .id = "cpu.cold_start",
    .peer = "the faster of PoCL and wgpu",
    .target = 2,
    .cases = cold_cases(),
}};

}  // namespace
}  // namespace bench
