#include "selection/engines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "device/name.hpp"
#include "selection/fit.hpp"

namespace anydev {

std::string_view to_string(EngineKind kind) {
  return std::array{"torch", "jax", "onnxruntime", "llama.cpp", "env"}.at(static_cast<std::size_t>(kind));
}

EngineKind parse_engine_kind(std::string_view text) {
  std::string word = base::folded(text);
  std::erase_if(word, [](char letter) { return std::string_view(" -_.").contains(letter); });
  if (word == "torch" || word == "pytorch") return EngineKind::torch;
  if (word == "jax") return EngineKind::jax;
  if (word == "onnxruntime" || word == "onnx" || word == "ort") return EngineKind::onnxruntime;
  if (word == "llamacpp" || word == "llama") return EngineKind::llama_cpp;
  if (word == "env" || word == "environment") return EngineKind::environment;
  throw Error(Reason::invalid_argument, base::quote(text) + " is not an engine that anydev knows",
              "use torch, jax, onnxruntime, llama.cpp or env");
}

Engine engine_for(EngineKind kind) {
  constexpr std::array names{"PyTorch", "JAX", "ONNX Runtime", "llama.cpp", "the command"};
  Engine engine{.name = names.at(static_cast<std::size_t>(kind)), .kind = kind};
  // Few of ONNX Runtime's operators take bf16.
  if (kind == EngineKind::onnxruntime) engine.dtypes = {DType::f16};
  return engine;
}

namespace selection {
namespace {

using discovery::Candidate;

template <class Test>
std::size_t cards_with_route(const Inventory& inventory, Test test) {
  return std::count_if(inventory.devices.begin(), inventory.devices.end(), [&](const DeviceInfo& info) {
    return std::any_of(info.routes.begin(), info.routes.end(), test);
  });
}

bool has_runtime(EngineKind kind, Device device) {
  if (device.is_metal()) return kind != EngineKind::jax;
  return !device.is_wgpu() || (kind == EngineKind::llama_cpp && device.api() == GraphicsApi::vulkan);
}

// No engine takes a Metal device's number: each picks one by a rule of its own.
bool picks_metal_device(EngineKind kind, Candidate candidate, const Inventory& inventory) {
  if (cards_on(Runtime::metal, inventory) == 1) return true;
  // llama.cpp takes the system's default, and PyTorch the first that is not of low power.
  if (kind == EngineKind::llama_cpp) return candidate.device().index() == 0;
  const auto is_discrete = [](const Route& route) {
    return route.device.is_metal() && route.device_class == DeviceClass::discrete;
  };
  return kind == EngineKind::torch && is_discrete(*candidate.route) && cards_with_route(inventory, is_discrete) == 1;
}

bool is_in_ggml_vulkan_list(const Route& route) {
  return route.device.api() == GraphicsApi::vulkan && route.device_class <= DeviceClass::integrated;
}

// By itself llama.cpp takes integrated GPUs only for want of others, unless CUDA or ROCm offers them.
bool is_first_in_llama_cpp(Candidate candidate, const Inventory& inventory) {
  const auto is_rival = [&](const DeviceInfo& other) {
    return &other != candidate.info && other.is_gpu() && other.routes.front().device.api() != GraphicsApi::gl &&
           (other.device_class != DeviceClass::integrated || !other.routes.front().device.is_wgpu());
  };
  return candidate.route->device_class == DeviceClass::discrete &&
         std::none_of(inventory.devices.begin(), inventory.devices.end(), is_rival);
}

// ggml goes by the Vulkan loader's order, which the inventory does not hold.
bool is_sure_in_llama_cpp(Candidate candidate, const Inventory& inventory) {
  const auto is_failed_adapter = [](const Problem& problem) { return problem.subject.starts_with("vulkan:"); };
  return std::none_of(inventory.problems.begin(), inventory.problems.end(), is_failed_adapter) &&
         (has_one_vulkan_gpu(inventory) || is_first_in_llama_cpp(candidate, inventory));
}

}  // namespace

bool has_one_vulkan_gpu(const Inventory& inventory) { return cards_with_route(inventory, is_in_ggml_vulkan_list) == 1; }

std::size_t cards_on(Runtime runtime, const Inventory& inventory) {
  return cards_with_route(inventory, [&](const Route& route) { return route.device.runtime() == runtime; });
}

std::optional<Problem> beyond_engine(EngineKind kind, Candidate candidate, const Inventory& inventory) {
  const Device device = candidate.device();
  if (kind == EngineKind::environment || device.is_cpu()) return std::nullopt;

  const auto problem = [&](Reason reason, std::string_view why, const char* remedy) {
    return Problem{device.to_string(), reason,
                   fmt::format("{} is fine, but {} {}", label(candidate), engine_for(kind).name, why), remedy};
  };
  if (!has_runtime(kind, device)) {
    return problem(Reason::not_linked, fmt::format("cannot be given a {} device", to_string(family_of(device))),
                   device.is_metal() ? "use the CPU, or another engine"
                                     : "it reaches a card through CUDA or ROCm: install the one that the card has");
  }
  if (device.is_metal() && !picks_metal_device(kind, candidate, inventory)) {
    return problem(Reason::missing_feature, "picks among Metal's GPUs by itself", "use another device");
  }
  if (device.is_wgpu() && !is_in_ggml_vulkan_list(*candidate.route)) {
    return problem(Reason::missing_feature, "lists only discrete and integrated GPUs", "use another device");
  }
  if (device.is_wgpu() && !is_sure_in_llama_cpp(candidate, inventory)) {
    return problem(Reason::missing_feature, "numbers this machine's Vulkan GPUs in an order of its own",
                   "pass --device the name that `llama-cli --list-devices` gives that card");
  }
  return std::nullopt;
}

std::optional<Problem> clash_in_engine(EngineKind kind, Candidate candidate, Device first) {
  // llama.cpp loads several back ends side by side.
  if (kind == EngineKind::environment || kind == EngineKind::llama_cpp) return std::nullopt;
  if (candidate.device().runtime() == first.runtime()) return std::nullopt;
  return Problem{candidate.device().to_string(), Reason::not_linked,
                 fmt::format("one build of {} cannot use both {} and {}", engine_for(kind).name, first.to_string(),
                             label(candidate)),
                 "ask for one runtime's cards, such as cuda or hip"};
}

}  // namespace selection
}  // namespace anydev
