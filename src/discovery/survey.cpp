#include "discovery/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "base/files.hpp"
#include "base/fork_locks.hpp"
#include "base/library.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "discovery/host_cpu.hpp"
#include "discovery/lease_board.hpp"
#include "discovery/masks.hpp"
#include "discovery/probes/probe.hpp"
#include "discovery/problems.hpp"

namespace anydev {
namespace discovery {
namespace {

// The drivers' last answers, which hold only under the variables that they were given in. Never stored on disk.
class Recollection {
 public:
  std::optional<Inventory> recall(Family family, const Variables& variables) {
    const std::scoped_lock lock(*mutex_);
    const auto found = answers_.find(family);
    return found != answers_.end() && variables == variables_ ? std::optional(found->second) : std::nullopt;
  }

  void keep(Family family, const Variables& variables, const Inventory& answer) {
    const std::scoped_lock lock(*mutex_);
    if (variables != variables_) answers_.clear();
    variables_ = variables;
    answers_[family] = answer;
  }

  void forget() {
    const std::scoped_lock lock(*mutex_);
    answers_.clear();
  }

 private:
  base::AwaitedByFork<std::mutex> mutex_;
  Variables variables_;
  Answers answers_;
};

Recollection recollection;

// MPI libraries bring HIP to machines with no AMD card, where loading it would only cost time and memory.
bool is_worth_loading(Family family) {
  if (family.runtime == Runtime::hip) return base::exists("/dev/kfd");
  return family.runtime != Runtime::wgpu;
}

std::string helper_path() { return base::private_directory() / helper_name; }

Inventory absence(const Probe& probe) {
  if (probe.absent_detail == nullptr) return {};
  return failure({std::string(to_string(probe.family)), Reason::no_driver, probe.absent_detail, probe.absent_remedy});
}

Inventory read_outcome(const Question& question, const base::Outcome& outcome, const Settings& settings) {
  const std::string name(to_string(question.family));
  if (!outcome.start_error.empty()) {
    Inventory own = answer(question);
    own.notes.push_back(base::printable(fmt::format("{} cannot start ({}), so drivers were asked in this process",
                                                    helper_path(), outcome.start_error)));
    return own;
  }

  std::string ending = outcome.ending();
  if (outcome.reply) {
    try {
      return read_reply(question.family, *outcome.reply);
    } catch (const Error&) {
      ending = "gave an answer that cannot be read";
    }
  } else if (outcome.timed_out && !outcome.said_too_much) {
    return failure({name, Reason::probe_timed_out,
                    fmt::format("the {} driver did not answer in {} s", name, settings.probe_timeout.count()),
                    "raise ANYDEV_PROBE_TIMEOUT if it is only slow; a card that hangs needs a reset", true});
  }
  return failure({name, Reason::probe_crashed, fmt::format("the process that asked the {} driver {}", name, ending),
                  "install the driver again, and look in the kernel's log (dmesg)", true});
}

}  // namespace

std::vector<Family> vendor_families() { return {{Runtime::cuda}, {Runtime::hip}, {Runtime::metal}}; }

std::vector<Family> gpu_families() { return {{Runtime::cuda}, {Runtime::hip}, {Runtime::metal}, {Runtime::wgpu}}; }

Survey::Survey(Mode mode, Settings settings) : mode_(mode), settings_(std::move(settings)), cpu_(host_cpu(settings_)) {
  // The kernel's files then read as missing, and a quota or a card on the bus would be overlooked in silence.
  if (const std::error_code error = cpu_.memory.total ? std::error_code() : base::try_open("/dev/null")) {
    settings_.notes.push_back(fmt::format("no file opens ({}), so limits and GPUs may be overlooked", error.message()));
  }
}

void Survey::ask(const std::vector<Family>& families) {
  for (const Family family : families) {
    if (is_linked(family.runtime)) continue;
    answers_[{family.runtime}] = failure(not_linked(family.runtime, linked_runtimes()));
  }

  std::vector<Question> questions;
  std::vector<base::Command> commands;
  for (const Probe* probe : probes()) {
    const Family family = probe->family;
    const std::string name(to_string(family));
    const auto is_wanted = [&](Family wanted) { return wanted.overlaps(family); };
    if (answers_.contains(family) || std::none_of(families.begin(), families.end(), is_wanted)) continue;

    if (auto last = mode_ == Mode::remembered ? recollection.recall(family, settings_.variables) : std::nullopt) {
      answers_[family] = std::move(*last);
    } else if (const auto library = probe->find_library(); !library) {
      record(family, absence(*probe));
    } else if (is_opening() && is_worth_loading(family)) {
      record(family, answer({family, *library, base::process_id(), mode_ == Mode::opening_with_load}));
    } else {
      questions.push_back({family, *library, base::process_id()});
      commands.push_back({{helper_path(), name, *library, std::to_string(base::process_id())}, helper_descriptor});
    }
  }
  if (commands.empty()) return;

  const auto outcomes = base::run_all(commands, settings_.probe_timeout);
  for (std::size_t at = 0; at < questions.size(); ++at) {
    record(questions[at].family, read_outcome(questions[at], outcomes[at], settings_));
  }
}

std::vector<Family> Survey::first_vendors() const {
  std::vector<Family> families = vendor_families();
  if (is_opening()) std::erase_if(families, [](Family family) { return !is_worth_loading(family); });
  return families;
}

void Survey::record(Family family, Inventory answer) {
  recollection.keep(family, settings_.variables, answer);
  answers_[family] = std::move(answer);
}

const std::vector<base::BusGpu>& Survey::bus() {
  if (!bus_) bus_ = base::gpus_on_bus();
  return *bus_;
}

bool Survey::suggests_gpu() {
  const auto has_sign = [](const auto& answered) {
    const auto blocks = [](const Problem& problem) { return problem.blocks_gpu; };
    const Inventory& answer = answered.second;
    return !answer.devices.empty() || std::any_of(answer.problems.begin(), answer.problems.end(), blocks);
  };
  return std::any_of(answers_.begin(), answers_.end(), has_sign) || !bus().empty() || base::has_gpu_node() ||
         settings_.variables.contains("VK_DRIVER_FILES") || settings_.variables.contains("VK_ICD_FILENAMES");
}

bool Survey::knows_every_card() {
  const auto is_known = [&](const base::BusGpu& gpu) {
    return std::any_of(answers_.begin(), answers_.end(), [&](const auto& answered) {
      const bool masked = !masks_of(answered.first.runtime, settings_.variables).empty();
      const std::vector<DeviceInfo>& cards = answered.second.devices;
      return std::any_of(cards.begin(), cards.end(), [&](const DeviceInfo& card) {
        return card.pci == gpu.address || (masked && card.vendor_id == gpu.vendor);
      });
    });
  };
  return !bus().empty() && std::all_of(bus().begin(), bus().end(), is_known);
}

Inventory Survey::inventory() {
  Inventory inventory;
  inventory.devices = {cpu_};
  inventory.linked = linked_runtimes();
  inventory.variables = settings_.variables;
  inventory.local_rank = settings_.local_rank;
  inventory.notes = settings_.notes;
  if (!answers_.empty()) merge(inventory, answers_, bus());
  return inventory;
}

void Survey::forget() { recollection.forget(); }

}  // namespace discovery

Inventory discover() {
  discovery::Survey survey(discovery::Survey::Mode::fresh, discovery::checked_settings());
  survey.ask(discovery::gpu_families());
  Inventory inventory = survey.inventory();
  discovery::add_holders(inventory);
  return inventory;
}

}  // namespace anydev
