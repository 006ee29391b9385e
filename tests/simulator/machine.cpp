#include "simulator/machine.hpp"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/library.hpp"
#include "base/text.hpp"
#include "discovery/survey.hpp"

namespace simulated {
namespace {

namespace fs = std::filesystem;

Card merged(Card changes, Card defaults) {
  changes.merge(defaults);
  return changes;
}

std::string read(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

std::string bytes(const std::string& gib) { return fmt::format("{:.0f}", std::atof(gib.c_str()) * 0x1p30); }

// "gfx90a" is 90010.
int kfd_target(const std::string& gfx) {
  const std::string digits = gfx.substr(3, gfx.find(':') - 3);
  const int low = std::stoi(digits.substr(digits.size() - 2), nullptr, 16);
  return (std::stoi(digits.substr(0, digits.size() - 2)) * 10000) + (low / 16 * 100) + (low % 16);
}

}  // namespace

Card nvidia(Card changes) {
  return merged(std::move(changes), {{"name", "Tesla T4"},
                                     {"vendor", "0x10de"},
                                     {"product", "0x1eb8"},
                                     {"class", "discrete"},
                                     {"total", "16"},
                                     {"free", "15"},
                                     {"capability", "75"},
                                     {"multiprocessors", "40"},
                                     {"mhz", "1590"},
                                     {"f64", "1"},
                                     {"apis", "cuda vulkan"},
                                     {"vulkan_drivers", "NVIDIA"}});
}

Card amd(Card changes) {
  return merged(std::move(changes), {{"name", "Radeon RX 6800"},
                                     {"vendor", "0x1002"},
                                     {"product", "0x73bf"},
                                     {"class", "discrete"},
                                     {"total", "16"},
                                     {"free", "14"},
                                     {"gtt", "64"},
                                     {"gfx", "gfx1030"},
                                     {"multiprocessors", "30"},
                                     {"mhz", "2100"},
                                     {"apis", "hip vulkan"},
                                     {"vulkan_drivers", "radv"}});
}

Card intel(Card changes) {
  return merged(std::move(changes), {{"name", "Intel Iris Xe"},
                                     {"vendor", "0x8086"},
                                     {"product", "0x9a49"},
                                     {"class", "integrated"},
                                     {"total", "64"},
                                     {"apis", "vulkan"},
                                     {"vulkan_drivers", "anv"}});
}

Card apple(Card changes) {
  return merged(std::move(changes), {{"name", "Apple M1"},
                                     {"vendor", "0x106b"},
                                     {"class", "integrated"},
                                     {"pci", ""},
                                     {"total", "12"},
                                     {"family", "7"},
                                     {"default", "1"},
                                     {"apis", "metal"}});
}

Card llvmpipe(Card changes) {
  return merged(std::move(changes), {{"name", "llvmpipe"},
                                     {"vendor", "0x10005"},
                                     {"class", "software"},
                                     {"pci", ""},
                                     {"apis", "vulkan gl"},
                                     {"vulkan_drivers", "llvmpipe"}});
}

Machine::Machine() {
  std::string pattern = fs::temp_directory_path() / "anydev-machine-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  root_ = pattern;

  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) names.emplace_back(anydev::base::split(*entry, '=').front());
  for (const std::string& name : names) {
    for (const char* prefix : {"ANYDEV_", "CUDA_", "HIP_", "HSA_", "LOCAL_", "MPI_", "OMP", "ROC", "SLURM_", "VK_"}) {
      if (name.starts_with(prefix)) set_variable(name, std::nullopt);
    }
  }
  write("/proc/meminfo", "MemTotal:       134217728 kB\nMemFree:         1048576 kB\nMemAvailable:   104857600 kB\n");
  set_cpus(8, 1);
  fs::create_directories(path("/dev/shm"));
  install("wgpu", "/usr/lib/libwgpu_native.so");
  save();
  set_variable("SIMULATED_ROOT", root_);
  set_variable("LD_PRELOAD", SIMULATOR_DIR "/libsimulated_system.so");
  anydev::discovery::Survey::forget();
}

Machine::~Machine() {
  for (const auto& [name, value] : std::map(saved_variables_)) set_variable(name, value);
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

void Machine::plug(Card card) {
  const std::size_t number = cards_.size();
  card.try_emplace("pci", fmt::format("0000:{:02x}:00.0", 0x3A + number));
  card.try_emplace("uuid", fmt::format("{0:02x}{0:02x}{0:02x}{0:02x}111122223333444444444444", 0xA0 + number));
  cards_.push_back(card);
  save();
  if (card["pci"].empty()) return;

  const std::string folder = "/sys/bus/pci/devices/" + card["pci"];
  const std::string render_node = fmt::format("renderD{}", 128 + number);
  write(folder + "/class", "0x030000\n");
  write(folder + "/vendor", card["vendor"] + "\n");
  write(folder + "/device", card["product"] + "\n");
  write(folder + "/drm/" + render_node, "");
  write("/dev/dri/" + render_node, "");
  if (card["vendor"] == "0x10de") {
    for (const char* file : {"/proc/driver/nvidia/version", "/dev/nvidiactl", "/dev/nvidia-uvm"}) write(file, "");
  } else if (card["vendor"] == "0x1002") {
    write("/dev/kfd", "");
    write(folder + "/mem_info_vram_total", bytes(card["total"]));
    write(folder + "/mem_info_vram_used", bytes(std::to_string(std::stod(card["total"]) - std::stod(card["free"]))));
    write(folder + "/mem_info_gtt_total", bytes(card["gtt"]));
    write(folder + "/mem_info_gtt_used", "0");
    write("/sys/devices/virtual/kfd/kfd/topology/nodes/0/properties", "cpu_cores_count 8\nsimd_count 0\n");
    write(fmt::format("/sys/devices/virtual/kfd/kfd/topology/nodes/{}/gpu_id", number + 1),
          std::to_string(1000 + number));
    write(fmt::format("/sys/devices/virtual/kfd/kfd/topology/nodes/{}/properties", number + 1),
          fmt::format("simd_count 120\ngfx_target_version {}\nlocation_id {}\ndomain 0\ndrm_render_minor {}\n",
                      kfd_target(card["gfx"]), std::stoi(card["pci"].substr(5), nullptr, 16) << 8, 128 + number));
  }
}

void Machine::add(const Card& card) {
  plug(card);
  const std::multimap<std::string_view, std::pair<const char*, const char*>> libraries{
      {"cuda", {"cuda", "/usr/lib/libcuda.so.1"}},
      {"cuda", {"nvml", "/usr/lib/libnvidia-ml.so.1"}},
      {"hip", {"hip", "/opt/rocm/lib/libamdhip64.so.6"}},
      {"hip", {"hiprtc", "/opt/rocm/lib/libhiprtc.so.6"}},
      {"metal", {"metal", "/System/Library/Frameworks/Metal.framework/Metal"}},
      {"metal", {"metal", "/usr/lib/libobjc.A.dylib"}},
      {"vulkan", {"vulkan", "/usr/lib/libvulkan.so.1"}},
      {"gl", {"vulkan", "/usr/lib/libEGL.so.1"}},  // Only wgpu would open it.
  };
  for (const auto& [api, library] : libraries) {
    if (std::ranges::contains(anydev::base::split(card.at("apis"), ' '), api)) install(library.first, library.second);
  }
}

void Machine::change(std::size_t card, const std::string& key, const std::string& value) {
  cards_.at(card)[key] = value;
  save();
}

void Machine::install(const std::string& driver, const std::string& inside) {
  write(inside, "");
  remove(inside);
  fs::create_symlink(SIMULATOR_DIR "/" + driver + ".so", path(inside));
}

void Machine::offer_compiler() const {
  const fs::path compiler = anydev::base::private_directory() / "libanydev_llvm.so";
  fs::create_directories(path(compiler.parent_path()));
  fs::create_symlink(compiler, path(compiler));
}

void Machine::set(const std::string& key, const std::string& value) {
  settings_[key] = value;
  save();
}

void Machine::set_variable(const std::string& name, const std::optional<std::string>& value) {
  const char* old = std::getenv(name.c_str());
  saved_variables_.try_emplace(name, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
  if (value) {
    setenv(name.c_str(), value->c_str(), 1);
  } else {
    unsetenv(name.c_str());
  }
}

void Machine::set_cpus(int cores, int threads_per_core) {
  std::string affinity;
  for (int cpu = 0; cpu < cores * threads_per_core; ++cpu) {
    const int first = cpu - (cpu % threads_per_core);
    write(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu),
          fmt::format("{}-{}\n", first, first + threads_per_core - 1));
    affinity += fmt::format("{} ", cpu);
  }
  write("/sys/devices/system/cpu/online", fmt::format("0-{}\n", (cores * threads_per_core) - 1));
  write("/affinity", affinity);
}

void Machine::write(const std::string& inside, const std::string& content) const {
  fs::create_directories(fs::path(path(inside)).parent_path());
  remove(inside);  // It may be a link to a driver.
  std::ofstream(path(inside)) << content;
}

void Machine::remove(const std::string& inside) const { fs::remove_all(path(inside)); }

int Machine::calls(const std::string& words, std::optional<int> process) const {
  return static_cast<int>(recorded(words, process).size());
}

std::vector<std::string> Machine::recorded(const std::string& words, std::optional<int> process) const {
  std::ifstream file(path("/calls"));
  std::vector<std::string> found;
  int id = 0;
  for (std::string call; std::getline(file >> id >> std::ws, call);) {
    if (call.starts_with(words) && process.value_or(id) == id) found.push_back(call.substr(words.size()));
  }
  return found;
}

Run Machine::run(const std::string& arguments) const {
  const int status =
      std::system(fmt::format("'{}' >'{}' 2>'{}' {}", ANYDEV_COMMAND, path("/out"), path("/err"), arguments).c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(path("/out")), read(path("/err"))};
}

void Machine::save() const {
  std::string text;
  for (const auto& [key, value] : settings_) text += fmt::format("{}={}\n", key, value);
  for (const Card& card : cards_) {
    text += "[card]\n";
    for (const auto& [key, value] : card) text += fmt::format("{}={}\n", key, value);
  }
  // A driver may be reading it.
  write("/draft", text);
  fs::rename(path("/draft"), path("/description"));
}

}  // namespace simulated
