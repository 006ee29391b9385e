#include "discovery/settings.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdlib>

#include "base/text.hpp"
#include "discovery/limits.hpp"

namespace anydev::discovery {
namespace {

constexpr std::uint32_t most_threads = 4096;
constexpr std::uint32_t most_ranks = 1'000'000;
constexpr double longest_timeout = 86400;

struct Launcher {
  const char* rank;
  const char* ranks;
};

// torchrun, Open MPI, MPICH, Slurm. Slurm's step variable is absent from a batch script, which is one process.
constexpr auto launchers = std::to_array<Launcher>({
    {"LOCAL_RANK", "LOCAL_WORLD_SIZE"},
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"},
});

// These are only recorded here; drivers, selection and leases read them.
constexpr std::array recorded{
    "ANYDEV_DEVICE",        "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
    "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",  "HSA_OVERRIDE_GFX_VERSION",
    "VK_DRIVER_FILES",      "VK_ICD_FILENAMES",     "ANYDEV_LOCK_DIR",
};

void reject(Settings& settings, const char* name, const std::string& wanted) {
  settings.error = Error(Reason::invalid_argument,
                         fmt::format("{}={} is not {}", name, base::quote(settings.variables[name]), wanted),
                         "correct it or unset it");
}

// Records the variable, and gives its trimmed value.
std::string_view take(Settings& settings, const char* name) {
  const char* setting = std::getenv(name);
  if (setting == nullptr) return {};
  const std::string_view value = setting;
  // For a caller that goes on after an error, a mask still hides all but the cards that it starts with.
  settings.variables[name] = value.substr(0, longest_text);
  if (value.size() <= longest_text) return base::trim(value);
  reject(settings, name, fmt::format("within the limit of {} bytes", longest_text));
  return {};
}

std::optional<std::uint32_t> within(std::optional<std::uint64_t> number, std::uint32_t least, std::uint32_t most) {
  return number >= least && number <= most ? std::optional(static_cast<std::uint32_t>(*number)) : std::nullopt;
}

void read_threads(Settings& settings) {
  if (const auto text = take(settings, "ANYDEV_THREADS"); !text.empty()) {
    settings.threads = within(base::parse_unsigned(text), 1, most_threads);
    if (!settings.threads) reject(settings, "ANYDEV_THREADS", fmt::format("a number from 1 to {}", most_threads));
  } else if (const auto levels = take(settings, "OMP_NUM_THREADS"); !levels.empty()) {
    settings.threads = within(base::parse_unsigned(base::trim(base::split(levels, ',').front())), 1, most_threads);
    // The variable is OpenMP's, which also warns and goes on.
    if (!settings.threads) {
      settings.notes.push_back(fmt::format("OMP_NUM_THREADS={} is ignored: it is not a number from 1 to {}",
                                           base::quote(levels), most_threads));
    }
  }
}

void read_timeout(Settings& settings) {
  std::string_view text = take(settings, "ANYDEV_PROBE_TIMEOUT");
  if (text.empty()) return;
  if (text.ends_with('s')) text = base::trim(text.substr(0, text.size() - 1));
  if (const auto seconds = base::parse_decimal(text); seconds > 0 && seconds <= longest_timeout) {
    settings.probe_timeout = std::chrono::duration<double>(*seconds);
  } else {
    reject(settings, "ANYDEV_PROBE_TIMEOUT", fmt::format("a number of seconds above 0 and up to {}", longest_timeout));
  }
}

void read_rank(Settings& settings) {
  for (const Launcher& launcher : launchers) {
    const auto text = take(settings, launcher.rank);
    if (text.empty() || text == "-1") continue;  // Training scripts write -1 for "not distributed".
    settings.local_rank = within(base::parse_unsigned(text), 0, most_ranks);
    if (!settings.local_rank) reject(settings, launcher.rank, "a rank: a whole number, from 0");
    settings.local_ranks = within(base::leading_unsigned(take(settings, launcher.ranks)), 1, most_ranks).value_or(1);
    return;
  }
}

}  // namespace

Settings read_settings() {
  Settings settings;
  for (const char* name : recorded) take(settings, name);
  read_threads(settings);
  read_timeout(settings);
  read_rank(settings);
  return settings;
}

Settings checked_settings() {
  Settings settings = read_settings();
  if (settings.error) throw Error(*settings.error);
  return settings;
}

}  // namespace anydev::discovery
