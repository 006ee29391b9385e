#include "c_api/request.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "c_api/boundary.hpp"
#include "device/name.hpp"

namespace anydev::c_api {
namespace {

std::optional<std::uint64_t> unless_zero(std::uint64_t number) {
  return number != 0 ? std::optional(number) : std::nullopt;
}

template <class Parse>
auto parse_list(const char* text, Parse parse) {
  std::vector<decltype(parse(std::string_view()))> values;
  for (const std::string_view piece : base::split(or_empty(text), ',')) {
    if (!base::trim(piece).empty()) values.push_back(parse(piece));
  }
  return values;
}

Engine to_engine(const anydev_request& request) {
  Engine engine = or_empty(request.engine).empty() ? Engine{} : engine_for(parse_engine_kind(request.engine));
  if (!or_empty(request.engine_name).empty()) engine.name = request.engine_name;
  engine.runtimes = parse_list(request.engine_runtimes, parse_any_runtime);
  engine.architectures = parse_list(request.engine_architectures, [](auto text) { return std::string(text); });
  if (auto dtypes = parse_list(request.engine_dtypes, parse_dtype); !dtypes.empty()) engine.dtypes = std::move(dtypes);
  return engine;
}

}  // namespace

Request to_request(const anydev_request* request) {
  if (request == nullptr) return {};
  check_size(request, sizeof(anydev_request), "anydev_request");
  Request result(request->text);
  result.dtype = parse_dtype_choice(or_empty(request->dtype));
  if (!or_empty(request->trained_in).empty()) result.trained_in = parse_dtype(request->trained_in);
  if (!or_empty(request->units).empty()) result.units = parse_compute_units(request->units);
  result.min_memory = request->min_memory;
  result.count = std::max<std::size_t>(request->count, 1);
  result.needs = {request->needs_f64, request->needs_atomics64, unless_zero(request->needs_block_size),
                  unless_zero(request->needs_shared_memory), unless_zero(request->needs_buffer_size)};
  result.engine = to_engine(*request);
  return result;
}

}  // namespace anydev::c_api
