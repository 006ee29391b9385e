// How each engine spells a device.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include <anydev/device/handoff.hpp>

#include "base/pci_bus.hpp"
#include "base/text.hpp"
#include "discovery/problems.hpp"
#include "selection/engines.hpp"
#include "selection/handoff/chosen.hpp"

namespace anydev {
namespace {

// The engines ask CUDA and HIP as anydev does, so they number those runtimes' cards alike.
Device device_for(EngineKind kind, const Placement& placement, std::size_t at) {
  const discovery::Candidate candidate = selection::chosen(placement, at);
  auto problem = selection::beyond_engine(kind, candidate, placement.inventory);
  if (!problem) problem = selection::clash_in_engine(kind, candidate, placement.devices.front());
  if (problem) throw discovery::to_error(*problem);
  return candidate.device();
}

std::string array_dtype(DType dtype) {
  switch (dtype) {
    case DType::f32: return "float32";
    case DType::f16: return "float16";
    case DType::bf16: return "bfloat16";
    default: throw Error(Reason::invalid_argument, fmt::format("a model is not run in {}", to_string(dtype)));
  }
}

OnnxProvider core_ml(ComputeUnits units) {
  constexpr std::array names{"CPUOnly", "CPUAndGPU", "CPUAndNeuralEngine", "ALL"};
  // The older format computes in f16 whatever the model says.
  return {"CoreMLExecutionProvider",
          {{"MLComputeUnits", names.at(static_cast<std::size_t>(units))}, {"ModelFormat", "MLProgram"}}};
}

// The Neural Engine is no device of its own. Every Mac with Apple's GPU has one, and Core ML throws on the others.
bool is_left_to_neural_engine(const Placement& placement) {
  const std::vector<Runtime>& built_for = placement.request.engine.runtimes;
  if (placement.request.units != ComputeUnits::cpu_and_neural_engine) return false;
  if (!built_for.empty() && !std::ranges::contains(built_for, Runtime::metal)) return false;
  const auto candidates = discovery::ranked(placement.inventory);
  return std::any_of(candidates.begin(), candidates.end(), [&](discovery::Candidate gpu) {
    return gpu.device().is_metal() && gpu.info->vendor_id == base::vendor_apple &&
           std::any_of(placement.skipped.begin(), placement.skipped.end(),
                       [&](const Problem& problem) { return problem.subject == gpu.device().to_string(); });
  });
}

// The arguments are for a process that inherits this environment.
void require_unset(const char* variable, Device device) {
  if (const char* value = std::getenv(variable)) {
    throw Error(Reason::missing_feature,
                fmt::format("{}={} may lead llama.cpp away from {}", variable, base::quote(value), device.to_string()),
                "unset it");
  }
}

std::string ggml_name(Device device) {
  if (device.is_cuda()) return fmt::format("CUDA{}", device.index());
  if (device.is_hip()) return fmt::format("ROCm{}", device.index());
  if (device.is_metal()) return "MTL0";
  if (device.is_cpu()) return "none";
  require_unset("GGML_VK_VISIBLE_DEVICES", device);
  return "Vulkan0";
}

}  // namespace

TorchHandoff to_torch(const Placement& placement, std::size_t at) {
  const Device device = device_for(EngineKind::torch, placement, at);
  const std::string name = device.is_cpu() ? "cpu" : device.is_metal() ? "mps" : fmt::format("cuda:{}", device.index());
  return {name, array_dtype(placement.dtype), device.runtime(), selection::host_threads(placement)};
}

JaxHandoff to_jax(const Placement& placement, std::size_t at) {
  const Device device = device_for(EngineKind::jax, placement, at);
  return {device.is_hip() ? "rocm" : std::string(to_string(device.runtime())), device.index(),
          array_dtype(placement.dtype)};
}

OnnxRuntimeHandoff to_onnxruntime(const Placement& placement, std::size_t at) {
  const Device device = device_for(EngineKind::onnxruntime, placement, at);
  OnnxRuntimeHandoff handoff{.providers = {}, .threads = selection::host_threads(placement)};
  if (device.is_cuda() || device.is_hip()) {
    handoff.providers.push_back({device.is_cuda() ? "CUDAExecutionProvider" : "MIGraphXExecutionProvider",
                                 {{"device_id", std::to_string(device.index())}}});
  } else if (device.is_metal() || is_left_to_neural_engine(placement)) {
    handoff.providers.push_back(core_ml(placement.request.units));
  }
  handoff.providers.push_back({"CPUExecutionProvider"});
  return handoff;
}

std::vector<std::string> to_llama_cpp(const Placement& placement) {
  std::string names = ggml_name(device_for(EngineKind::llama_cpp, placement, 0));
  for (std::size_t at = 1; at < placement.devices.size(); ++at) {
    names += "," + ggml_name(device_for(EngineKind::llama_cpp, placement, at));
  }
  std::vector<std::string> arguments{"--device", names};
  if (placement.devices.front().is_wgpu() && !selection::has_one_vulkan_gpu(placement.inventory)) {
    // Its name is unknown, but it is the first that llama.cpp picks. A build with no GPU refuses these too.
    require_unset("LLAMA_ARG_DEVICE", placement.devices.front());
    arguments = {"--split-mode", "none", "--main-gpu", "0"};
  }
  if (const auto threads = selection::host_threads(placement)) {
    arguments.insert(arguments.end(), {"--threads", std::to_string(*threads)});
  }
  return arguments;
}

}  // namespace anydev
