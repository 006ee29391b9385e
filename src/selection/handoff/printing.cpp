// A hand-off as text and as JSON.

#include <fmt/core.h>

#include <anydev/device/handoff.hpp>

#include "base/text.hpp"
#include "selection/report.hpp"

namespace anydev {
namespace {

using discovery::Json;

// Nothing is special between single quotes but the quote itself.
std::string shell_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

// With the names of `InferenceSession`'s arguments, and of the session's option.
Json write_session(const OnnxRuntimeHandoff& handoff) {
  return {{"providers", discovery::array_of(handoff.providers, [](const OnnxProvider& each) { return each.name; })},
          {"provider_options",
           discovery::array_of(handoff.providers, [](const OnnxProvider& each) { return Json(each.options); })},
          {"intra_op_num_threads", discovery::or_null(handoff.threads)}};
}

Json write_device(const Placement& placement, EngineKind kind, std::size_t at) {
  if (kind == EngineKind::onnxruntime) return write_session(to_onnxruntime(placement, at));
  if (kind == EngineKind::jax) {
    const JaxHandoff jax = to_jax(placement, at);
    return {{"platform", jax.platform}, {"index", jax.index}, {"dtype", jax.dtype}};
  }
  const TorchHandoff torch = to_torch(placement, at);
  return {{"device", torch.device},
          {"dtype", torch.dtype},
          {"runtime", to_string(torch.runtime)},
          {"threads", discovery::or_null(torch.threads)}};
}

Json write_handoff(const Placement& placement, EngineKind kind) {
  Json json{{"engine", to_string(kind)}};
  if (kind == EngineKind::environment) {
    json["variables"] = child_environment(placement);
  } else if (kind == EngineKind::llama_cpp) {
    json["arguments"] = to_llama_cpp(placement);
  } else {
    json.update(write_device(placement, kind, 0));
    for (std::size_t at = 0; at < placement.devices.size(); ++at) {
      json["devices"].push_back(write_device(placement, kind, at));
    }
  }
  return json;
}

std::string device_line(const Placement& placement, EngineKind kind, std::size_t at) {
  if (kind == EngineKind::torch) return to_torch(placement, at).device;
  if (kind == EngineKind::onnxruntime) return write_session(to_onnxruntime(placement, at)).dump();
  const JaxHandoff jax = to_jax(placement, at);
  return fmt::format("{}:{}", jax.platform, jax.index);
}

}  // namespace

std::string handoff_text(const Placement& placement, EngineKind kind) {
  if (kind == EngineKind::llama_cpp) return base::join(to_llama_cpp(placement), " ");
  std::vector<std::string> lines;
  if (kind == EngineKind::environment) {
    for (const auto& [name, value] : child_environment(placement)) {
      // A POSIX shell has no escapes for these, and the text may go to a terminal.
      if (base::printable(value) != value) {
        throw Error(Reason::invalid_argument, fmt::format("{}={} is not plain text", name, base::quote(value)),
                    "correct it or unset it");
      }
      lines.push_back(fmt::format("export {}={}", name, shell_quoted(value)));
    }
  } else {
    for (std::size_t at = 0; at < placement.devices.size(); ++at) lines.push_back(device_line(placement, kind, at));
  }
  return base::join(lines, "\n");
}

std::string to_json(const Report& report, EngineKind kind) {
  Json json = selection::write_report(report);
  if (report.placement) json["handoff"] = write_handoff(*report.placement, kind);
  return discovery::dump(json);
}

}  // namespace anydev
