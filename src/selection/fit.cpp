#include "selection/fit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "device/kernel_room.hpp"
#include "selection/engines.hpp"

namespace anydev::selection {
namespace {

using discovery::Candidate;

struct CudaTarget {
  bool is_ptx;
  /// 10 * major + minor.
  std::uint64_t capability;
  /// "a" ties code to one capability, and "f" to one family.
  std::string suffix;
};

std::optional<CudaTarget> parse_cuda_target(std::string_view text) {
  const bool is_ptx = text.starts_with("compute_");
  if (!is_ptx && !text.starts_with("sm_")) return std::nullopt;
  text.remove_prefix(text.find('_') + 1);
  const std::size_t digits = text.ends_with('a') || text.ends_with('f') ? text.size() - 1 : text.size();
  const auto capability = base::parse_unsigned(text.substr(0, digits));
  return capability ? std::optional(CudaTarget{is_ptx, *capability, std::string(text.substr(digits))}) : std::nullopt;
}

bool runs_on(const CudaTarget& code, const CudaTarget& card) {
  if (code.suffix == "a") return code.capability == card.capability;
  const bool same_family = code.capability / 10 == card.capability / 10;
  return code.capability <= card.capability && (same_family || (code.is_ptx && code.suffix.empty()));
}

// A target is a processor, and settings such as ":xnack-" that must be the card's.
bool runs_on_amd(std::string_view code, std::string_view card) {
  const auto wanted = base::split(code, ':');
  const auto actual = base::split(card, ':');
  std::string processor(wanted.front());
  bool matches = processor == actual.front();
  if (constexpr std::string_view generic = "-generic"; processor.ends_with(generic)) {
    // "gfx10-3-generic" serves gfx103x. The accelerators among gfx9 are outside its family.
    processor.resize(processor.size() - generic.size());
    std::erase(processor, '-');
    const bool accelerator = card.starts_with("gfx908") || card.starts_with("gfx90a") || !card.starts_with("gfx90");
    matches = card.starts_with(processor) && !(processor == "gfx9" && accelerator);
    if (processor == "gfx94" && actual.front() == "gfx950") matches = true;
  }
  return matches &&
         std::all_of(wanted.begin() + 1, wanted.end(), [&](auto flag) { return std::ranges::contains(actual, flag); });
}

std::optional<Problem> engine_mismatch(Candidate candidate, const Engine& engine) {
  const Device device = candidate.device();
  const std::string name = base::printable(engine.name);
  if (!device.is_cpu() && !engine.runtimes.empty() && !std::ranges::contains(engine.runtimes, device.runtime())) {
    return Problem{device.to_string(), Reason::not_linked,
                   fmt::format("{} is fine, but {} has no {}", label(candidate), name, to_string(device.runtime())),
                   fmt::format("install a build of it that has {}", to_string(device.runtime()))};
  }

  const std::string& card = candidate.info->architecture;
  const auto cuda_card = device.is_cuda() ? parse_cuda_target(card) : std::nullopt;
  std::vector<std::string> built_for;
  for (const std::string& typed : engine.architectures) {
    const std::string code = base::folded(typed);
    if (const auto cuda_code = parse_cuda_target(code); cuda_code && cuda_card) {
      if (runs_on(*cuda_code, *cuda_card)) return std::nullopt;
      built_for.push_back(code);
    } else if (code.starts_with("gfx") && device.is_hip() && !card.empty()) {
      if (runs_on_amd(code, card)) return std::nullopt;
      built_for.push_back(base::printable(code));
    }
  }
  if (built_for.empty()) return std::nullopt;
  return Problem{device.to_string(), Reason::unsupported_arch,
                 fmt::format("{} is {}, but {} was built for {}", label(candidate), card, name, base::join(built_for)),
                 "install a build of it for " + std::string(base::split(card, ':').front())};
}

/// What a launch would be held to. An engine has the driver's own limits.
Features offered_by(Candidate candidate, const Engine& engine) {
  Features offered = candidate.route->features;
  if (engine.kind || !engine.runtimes.empty()) return offered;
  const Device device = candidate.device();
  if (device.is_cpu()) {
    offered.block_size = kernel_room::most_block_threads;
    offered.shared_memory = kernel_room::cpu_shared_bytes;
    offered.buffer_size = candidate.info->memory.total;
  } else if (offered.shared_memory && !device.is_cuda()) {
    *offered.shared_memory -=
        std::min<std::uint64_t>(*offered.shared_memory, device.is_wgpu() ? kernel_room::reserved_on_wgpu
                                                                         : kernel_room::reserved_on_hip_and_metal);
  }
  if (device.is_wgpu()) {
    offered.block_size =
        std::min<std::uint64_t>(offered.block_size.value_or(UINT64_MAX), kernel_room::most_block_threads);
    offered.buffer_size = std::min(offered.buffer_size.value_or(UINT64_MAX), kernel_room::largest_wgpu_buffer);
  }
  return offered;
}

std::vector<std::string> missing_features(const Features& offered, const Features& needed) {
  std::vector<std::string> missing;
  if (needed.f64 && !offered.f64) missing.emplace_back("f64");
  if (needed.atomics64 && !offered.atomics64) missing.emplace_back("64-bit atomics");
  const auto compare = [&](std::optional<std::uint64_t> Features::* limit, const char* what) {
    if (offered.*limit && needed.*limit > offered.*limit) {
      missing.push_back(fmt::format("{} {} (it allows {})", *(needed.*limit), what, *(offered.*limit)));
    }
  };
  compare(&Features::block_size, "threads in a block");
  compare(&Features::shared_memory, "bytes of shared memory");
  compare(&Features::buffer_size, "bytes in a buffer");
  return missing;
}

}  // namespace

std::string label(Candidate candidate) {
  return fmt::format("{} ({})", candidate.device().to_string(), candidate.info->name);
}

void check_fields(const Request& request) {
  if (request.count == 0) throw Error(Reason::invalid_argument, "the count is 0", "ask for at least one device");
  for (const DTypeChoice dtype : {request.dtype, request.trained_in}) {
    if (!dtype || is_model_dtype(*dtype)) continue;
    throw Error(Reason::invalid_argument, fmt::format("{} is not a model's dtype", to_string(*dtype)),
                "use f32, f16 or bf16");
  }
  for (const std::string& typed : request.engine.architectures) {
    if (const std::string code = base::folded(typed); !parse_cuda_target(code) && !code.starts_with("gfx")) {
      throw Error(Reason::invalid_argument, base::quote(typed) + " is not a GPU architecture",
                  "write it like sm_86, compute_90 or gfx1030");
    }
  }
}

std::optional<Problem> mismatch(Candidate candidate, const Request& request, const Inventory& inventory) {
  const std::string subject = candidate.device().to_string();
  if (candidate.info->is_gpu() && request.units != ComputeUnits::all && request.units != ComputeUnits::cpu_and_gpu) {
    return Problem{subject, Reason::excluded_by_units,
                   fmt::format("the compute units {} leave out {}", to_string(request.units), label(candidate)),
                   "allow cpu_and_gpu or all"};
  }
  if (const auto kind = request.engine.kind) {
    if (auto problem = beyond_engine(*kind, candidate, inventory)) return problem;
  }
  if (auto problem = engine_mismatch(candidate, request.engine)) return problem;
  if (const auto missing = missing_features(offered_by(candidate, request.engine), request.needs); !missing.empty()) {
    return Problem{subject, Reason::missing_feature,
                   fmt::format("{} does not offer {}", label(candidate), base::join(missing, " or ")),
                   "ask for less, or use another device"};
  }
  return std::nullopt;
}

std::optional<Problem> memory_shortage(Candidate candidate, const Request& request) {
  const Memory& memory = candidate.info->memory;
  const auto most = memory.free ? memory.free : memory.total;
  if (most.value_or(0) >= request.min_memory) return std::nullopt;

  const bool is_too_small = memory.total && *memory.total < request.min_memory;
  const std::string has = !most          ? "does not tell its memory"
                          : is_too_small ? fmt::format("has {} in all", base::format_bytes(*memory.total))
                                         : fmt::format("has {} free", base::format_bytes(*most));
  return Problem{candidate.device().to_string(), Reason::insufficient_memory,
                 fmt::format("{} is needed, but {} {}", base::format_bytes(request.min_memory), label(candidate), has),
                 memory.total >= request.min_memory ? "stop what else uses it, or ask for less" : "ask for less"};
}

}  // namespace anydev::selection
