// What libcuda.so.1 does not share with HIP: contexts, and modules of PTX, which it does not run.

#include <algorithm>
#include <cstdlib>
#include <span>

#include "cuda_like.hpp"

namespace simulated::cuda {
namespace {

double number_after(const std::string& ptx, const std::string& words) {
  require(ptx.contains(words), 218, "the PTX lacks a directive");
  return std::strtod(ptx.c_str() + ptx.find(words) + words.size(), nullptr);
}

struct Config {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  Handle stream;
  /// Each is its kind, a gap, and its value.
  const std::array<int, 18>* attributes;
  unsigned attribute_count;
};

int launch(const char* symbol, const Config& config, Handle function, void** parameters, void** extra) {
  return in_context(symbol, [&] {
    const Object& module = find(function - 1, "module");
    const auto [x, y, z] = config.grid;
    const double threads = 1.0 * config.block[0] * config.block[1] * config.block[2];
    require(std::min({x, y, z}) >= 1 && x <= INT32_MAX && std::max(y, z) <= 65535, invalid_value,
            "the grid is out of range");
    require(threads >= 1 && threads <= std::min(1024.0, number_after(module.code, ".maxntid ")), invalid_value,
            "the block is out of range");
    require(config.shared_bytes <= module.most_shared_bytes, invalid_value,
            "that much shared memory was not asked for");
    require(parameters != nullptr && extra == nullptr, invalid_value, "only a list of parameters is simulated");
    for (const auto& attribute : std::span(config.attributes, config.attribute_count)) {
      require(attribute[0] == 6 && attribute[2] == 1, invalid_value, "only an early start is simulated");
      require(module.code.find("griddepcontrol.wait;\n\tgriddepcontrol.launch_dependents") <
                  module.code.find(".global.", module.code.find(".entry")),
              invalid_value, "a kernel that starts early uses memory before it waits");
    }

    const auto* first = static_cast<const std::byte*>(parameters[0]);
    const auto bytes = static_cast<std::size_t>(number_after(module.code, "_param_0["));
    return submit(config.stream, {config.grid, config.block, config.shared_bytes, module.code, {first, first + bytes}});
  });
}

}  // namespace

bool keeps_running_graphs() { return true; }
int returned(int result) { return result; }

extern "C" {

Activity* cuSimulatedActivity() { return &activity; }

int cuDevicePrimaryCtxRetain(Handle* context, int device) {
  return checked(__func__, [&] {
    const Handle handle = device + 1;
    if (const auto refused = card_of(handle).number("open")) return static_cast<int>(refused);
    if (contexts[handle].retained++ == 0) {
      record("context");
      count_live("context", 1);
    }
    *context = handle;
    return 0;
  });
}

// The last release resets the context.
int cuDevicePrimaryCtxRelease_v2(int device) {
  return checked(__func__, [&] {
    const Handle handle = device + 1;
    const bool stays_lost = card_of(handle).number("stays_lost") != 0;
    Context& context = contexts[handle];
    require(context.retained > 0, invalid_context, "the context is not retained");
    if (--context.retained > 0) return 0;
    count_live("context", -1);
    std::erase_if(all_work, [&](const auto& work) { return work->context == handle; });
    std::erase_if(objects, [&](const auto& entry) {
      if (entry.second.context != handle) return false;
      // Others may share the context, so its reset cannot be counted on to tidy up.
      if (context.sticky_error == 0) activity.misuses.push_back("left at the last release: " + entry.second.kind);
      count_live(entry.second.kind, -1);
      return true;
    });
    if (!stays_lost) context.sticky_error = 0;
    return 0;
  });
}

int cuCtxPushCurrent_v2(Handle context) {
  return checked(__func__, [&] {
    require(contexts[context].retained > 0, invalid_context, "the context is not retained");
    current.push_back(context);
    return 0;
  });
}

int cuCtxPopCurrent_v2(Handle* context) {
  return checked(__func__, [&] {
    require(!current.empty(), invalid_context, "no context is current");
    *context = current.back();
    current.pop_back();
    return 0;
  });
}

int cuCtxGetCurrent(Handle* context) {
  *context = current.empty() ? 0 : current.back();
  return 0;
}

int cuModuleLoadData(Handle* module, const char* ptx) {
  return in_context(__func__, [&] {
    const std::string newest = machine().text("cuda.ptx");
    if (!newest.empty() && number_after(ptx, ".version ") > std::stod(newest)) return 222;
    require(static_cast<std::int64_t>(number_after(ptx, ".target sm_")) <= card_of(current.back()).number("capability"),
            218, "the target is newer than the card");
    create(module, "module").code = ptx;
    return 0;
  });
}

int cuModuleGetFunction(Handle* function, Handle module, const char* name) {
  return in_context(__func__, [&] {
    require(find(module, "module").code.contains(".entry " + std::string(name) + "("), 500,
            "the module has no such entry");
    *function = module + 1;
    return 0;
  });
}

int cuFuncSetAttribute(Handle function, int attribute, int value) {
  return in_context(__func__, [&] {
    require(attribute == 8, invalid_value, "only the dynamic shared size is simulated");
    require(value >= 0 && value <= 64 << 10, invalid_value, "the card has less shared memory");
    find(function - 1, "module").most_shared_bytes = value;
    return 0;
  });
}

int cuLaunchKernel(Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared_bytes, Handle stream, void** parameters,
                   void** extra) {
  return launch(__func__, {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, nullptr, 0},
                function, parameters, extra);
}

int cuLaunchKernelEx(const Config* config, Handle function, void** parameters, void** extra) {
  return launch(__func__, *config, function, parameters, extra);
}

}  // extern "C"

}  // namespace simulated::cuda
