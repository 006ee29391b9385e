// What libamdhip64.so does not share with CUDA: a current device, a last error, and modules whose text it runs.

#include <algorithm>
#include <iostream>
#include <utility>

#include "cuda_like.hpp"
#include "hip_code_object.hpp"
#include "simulator/gpu/program.hpp"

extern "C" int hipRuntimeGetVersion(int* version);

namespace simulated::cuda {
namespace {

constexpr int invalid_image = 200;
constexpr int launch_failure = 719;

thread_local int last_error = 0;
std::map<std::string, gpu::Program> programs;

constexpr const char* entry_code = R"(
extern "C" void simulated_entry(const void* launch) { kernel(*static_cast<const Launch*>(launch)); }
)";

unsigned number_after(const std::string& text, const std::string& words) {
  return std::stoul(text.substr(text.find(words) + words.size(), 10));
}

int explained(int result, const std::exception& error) {
  std::cerr << "simulated HIP: " << error.what() << '\n';
  return result;
}

// The kernels of an executable are all of the current device, as are a stream's.
int run(const Launch& launch) try {
  const unsigned wave_size = card_of(current.back()).text("gfx").starts_with("gfx9") ? 64 : 32;
  programs.at(launch.code).run({launch.grid, launch.block[0], wave_size, launch.shared_bytes}, launch.parameter.data());
  return 0;
} catch (const std::runtime_error& error) {
  return explained(launch_failure, error);
}

/// Each device has a context from its first use.
void use(Handle context) {
  card_of(context);
  contexts[context].retained = 1;
  current = {context};
  if (!activity.kernel) activity.kernel = run;
}

}  // namespace

bool keeps_running_graphs() {
  int version = 0;
  hipRuntimeGetVersion(&version);
  return version >= 60'200'000;
}

// As in ROCm 7, a later success does not clear it.
int returned(int result) {
  if (result != 0 && result != not_ready) last_error = result;
  return result;
}

extern "C" {

Activity* hipSimulatedActivity() { return &activity; }

int hipGetLastError() { return std::exchange(last_error, 0); }

const char* hipGetErrorName(int /*error*/) { return "hipErrorSimulated"; }

int hipGetDevice(int* device) {
  return checked(__func__, [&] {
    use(current.empty() ? 1 : current.back());
    *device = static_cast<int>(current.back()) - 1;
    return 0;
  });
}

int hipSetDevice(int device) {
  return checked(__func__, [&] {
    use(device + 1);
    return 0;
  });
}

int hipModuleLoadData(Handle* module, const char* image) {
  return in_context(__func__, [&] {
    require(std::strcmp(image, hip::code_object_mark) == 0, invalid_image, "it is not a code object");
    const char* target = image + std::strlen(image) + 1;
    if (target != card_of(current.back()).text("gfx")) return 209;
    const std::string text = target + std::strlen(target) + 1;
    try {
      programs.try_emplace(text, "#include \"hip.hpp\"\n" + text + entry_code);
    } catch (const std::runtime_error& error) {
      return explained(invalid_image, error);
    }
    create(module, "module").code = text;
    return 0;
  });
}

int hipModuleGetFunction(Handle* function, Handle module, const char* name) {
  return in_context(__func__, [&] {
    require(find(module, "module").code.contains(" void " + std::string(name) + "("), 500,
            "the module has no such entry");
    *function = module + 1;
    return 0;
  });
}

int hipModuleLaunchKernel(Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                          unsigned block_y, unsigned block_z, unsigned shared_bytes, Handle stream, void** parameters,
                          void** /*extra*/) {
  return in_context(__func__, [&] {
    const std::string& text = find(function - 1, "module").code;
    require(std::min({grid_x, grid_y, grid_z}) >= 1 && std::uint64_t{grid_x} * block_x <= UINT32_MAX &&
                std::max(grid_y, grid_z) <= 65536,
            9, "the grid is out of range");
    require(block_x == number_after(text, "work_group_size(") && block_x <= 1024 && block_y == 1 && block_z == 1,
            invalid_value, "the block is not the one that the kernel was compiled for");
    require(shared_bytes <= 64 << 10, invalid_value, "the card has less shared memory");

    const auto* first = static_cast<const std::byte*>(parameters[0]);
    const std::size_t bytes =
        16 + 16 * number_after(text, "Buffer buffers[") + (number_after(text, "u8 scalars[") + 7) / 8 * 8;
    return submit(stream, {{grid_x, grid_y, grid_z}, {block_x, 1, 1}, shared_bytes, text, {first, first + bytes}});
  });
}

}  // extern "C"

}  // namespace simulated::cuda
