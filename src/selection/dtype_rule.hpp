#pragma once

#include <anydev/device/request.hpp>

#include "discovery/ranking.hpp"

namespace anydev::selection {

/// The dtype for the request on that route.
DType dtype_for(discovery::Candidate candidate, const Request& request);

}  // namespace anydev::selection
