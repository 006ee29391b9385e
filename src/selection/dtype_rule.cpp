#include "selection/dtype_rule.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace anydev::selection {

DType dtype_for(discovery::Candidate candidate, const Request& request) {
  if (request.dtype) return *request.dtype;
  if (!candidate.info->is_gpu()) return DType::f32;

  const DType half = request.trained_in == DType::bf16 ? DType::bf16 : DType::f16;
  const bool engine_has_it = request.engine.dtypes.empty() || std::ranges::contains(request.engine.dtypes, half);
  return engine_has_it && candidate.route->dtypes[half] == Support::native ? half : DType::f32;
}

}  // namespace anydev::selection
