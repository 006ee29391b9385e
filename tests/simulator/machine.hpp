#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace simulated {

/// A card's description. Sizes are in GiB. The keys:
///   name, vendor, product, class, pci, uuid (32 digits), total, free, multiprocessors, mhz
///   apis             which of "cuda hip metal vulkan msl gl" reach it
///   CUDA             capability, slice (a MIG slice's UUID), compute_mode, owners (process ids), error,
///                    open (the result of opening), stays_lost (a sticky error outlasts the context)
///   NVML             used (by programs; the rest of what is not free is reserved), display, drawers (how many)
///   HIP              gfx, gtt
///   Metal            family (Apple's GPUs flush subnormals), default, simd_width, max_threads (of any pipeline),
///                    closed (a process that exits with a reference to any object fails)
///   Vulkan           vulkan_drivers, f64, budget
using Card = std::map<std::string, std::string>;

// Typical cards, with any changes.
Card nvidia(Card changes = {});
Card amd(Card changes = {});
Card intel(Card changes = {});
Card apple(Card changes = {});
Card llvmpipe(Card changes = {});

struct Run {
  int status;
  std::string out;
  std::string err;
};

/// While it lives, this process and its children see a made-up machine: at first 8 CPUs, 128 GiB of which 100 are
/// available, no card, no driver, and none of the variables that anydev reads.
class Machine {
 public:
  Machine();
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  /// Puts the card on the bus, with its kernel driver. It gets a PCI address and a UUID if it has none.
  void plug(Card card);
  /// The same, and installs the libraries of its APIs.
  void add(const Card& card);
  /// Changes what the drivers say of the card that was added as that number, from 0.
  void change(std::size_t card, const std::string& key, const std::string& value);
  /// Offers a simulated driver, such as "cuda_stub", as the library at that path.
  void install(const std::string& driver, const std::string& path);
  /// Lets the library load its own kernel compiler.
  void offer_compiler() const;

  /// Describes the drivers: "cuda.init", "nvml.init" (results), "cuda.count", "cuda.ptx" (the newest version),
  /// "hip.version", "hiprtc.refuses" (an option), "wgpu.version", and for each of them "<driver>.delay" (ms),
  /// "<driver>.waits_for" and "<driver>.fault" (crash, exit, flood, hang, print, scribble).
  /// "fail" names one of discovery's calls, such as "cuDeviceGet 2" for a process's second. It gives an error, or kills
  /// the process if "fail.by" is "crash". While "fail" is set, each such call is recorded, as "call cuDeviceGet 2".
  /// Also "macos" (its version), and "miscompile.from" and "miscompile.to" (for HIP's and Metal's compilers).
  void set(const std::string& key, const std::string& value);
  void set_variable(const std::string& name, const std::optional<std::string>& value);
  /// All CPUs online and in the affinity mask; neighbours share a core.
  void set_cpus(int cores, int threads_per_core);

  void write(const std::string& path, const std::string& content) const;
  void remove(const std::string& path) const;
  std::string path(const std::string& inside) const { return root_.string() + inside; }

  /// How many recorded calls start with the words: "load", "start cuda", "spawn", "context", "unsimulated".
  int calls(const std::string& words, std::optional<int> process = {}) const;

  /// What follows the words in each recorded call that starts with them.
  std::vector<std::string> recorded(const std::string& words, std::optional<int> process = {}) const;

  /// Runs the `anydev` command through the shell.
  Run run(const std::string& arguments) const;

 private:
  void save() const;

  std::filesystem::path root_;
  std::map<std::string, std::string> settings_;
  std::vector<Card> cards_;
  std::map<std::string, std::optional<std::string>> saved_variables_;
};

}  // namespace simulated
