#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <thread>

#include <anydev/device/handoff.hpp>
#include <anydev/device/lease.hpp>

#include "base/log.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "selection/lease_rule.hpp"

namespace anydev {
namespace {

using Clock = std::chrono::steady_clock;
using discovery::LeaseBoard;
using selection::LeaseRule;
using selection::Standings;
using namespace std::chrono_literals;

// A claim that lasts longer was made by a process that has been stopped.
constexpr auto longest_claim = 2s;
// The keeper of a command's lease lets go a moment after the command has ended.
constexpr auto longest_goodbye = 300ms;
constexpr auto load_interval = 1s;

// Each lease that this thread took has a copy.
const std::shared_ptr<int>& thread_token() {
  static const std::shared_ptr<int> none;
  // A program's destructors may take leases after this thread's variables have gone.
  thread_local bool gone = false;
  struct Token {
    std::shared_ptr<int> shared = std::make_shared<int>();
    ~Token() { gone = true; }
  };
  if (gone) return none;
  thread_local const Token token;
  return token.shared;
}

std::string describe(const std::vector<Problem>& obstacles) {
  std::vector<std::string> details(obstacles.size());
  std::ranges::transform(obstacles, details.begin(), &Problem::detail);
  return base::join(details, "; ");
}

// One call of `lease`: it takes the cards, or waits its turn.
class Applicant {
 public:
  Applicant(const Request& request, const LeaseOptions& options) : request_(request), options_(options) {}

  Placement acquire() {
    for (bool waited = false;; waited = true) {
      const Clock::time_point asked = Clock::now();
      LeaseRule rule(selection::survey_for_lease(request_, settings_), request_, options_.share, waited);
      const Clock::duration survey_cost = Clock::now() - asked;
      if (waited) check_interruption();

      Report report = try_to_claim(rule);
      if (report.placement) return std::move(*report.placement);
      obstacles_ = selection::obstacles_in(report);
      wait_for_a_chance(rule, survey_cost);
    }
  }

  std::unique_ptr<LeaseBoard> take_board() { return std::move(board_); }

 private:
  Standings look(const LeaseRule& rule) {
    // Queueing behind one who waits for this thread's other lease would be a deadlock.
    const bool holds_another = thread_token().use_count() > 1;
    Standings standings;
    for (const DeviceInfo& card : rule.inventory().devices) {
      if (card.is_gpu() && !board_) {
        const bool has_label = !options_.label.empty();
        board_ = std::make_unique<LeaseBoard>(has_label ? options_.label : discovery::label_for(base::own_arguments()));
      }
      standings.push_back(card.is_gpu() ? board_->standing(card, count_claims_) : discovery::Standing());
      if (holds_another) standings.back().waiter.reset();
    }
    return standings;
  }

  Report try_to_claim(const LeaseRule& rule) {
    const auto has_ended = [](const discovery::Standing& standing) {
      return standing.holder && !(standing.holder->pid && base::process_exists(*standing.holder->pid));
    };
    const Clock::time_point began = Clock::now();
    std::minstd_rand random(static_cast<std::uint32_t>(began.time_since_epoch().count()) + base::process_id());
    while (true) {
      count_claims_ = Clock::now() - began > longest_claim;
      standings_ = look(rule);
      Report report = rule.choose(standings_);
      const auto cards = report.placement ? rule.cards_of(report.placement->devices) : discovery::Cards();
      if (!cards.empty() && board_->claim(cards)) return report;

      const bool may_be_freed = !selection::obstacles_in(report).empty() && std::ranges::any_of(standings_, has_ended);
      if (cards.empty() && (!may_be_freed || Clock::now() - began > longest_goodbye)) {
        if (report.placement) board_.reset();
        return report;
      }
      std::this_thread::sleep_for(std::chrono::microseconds(100 + (random() % 2000)));
    }
  }

  // Asking drivers takes long, so that waits until the board shows a chance, or other load may have gone.
  void wait_for_a_chance(LeaseRule& rule, Clock::duration survey_cost) {
    check_deadline();
    rule.discount_holders(standings_);
    // A survey that overlaps a holder's end shows its load and no lease, which must not cost the place in the queue.
    const auto wanted = rule.wanted();
    if (!std::exchange(was_queueing_, !wanted.empty()) || !wanted.empty()) board_->queue_for(wanted);

    const Clock::time_point next_survey =
        rule.has_other_load() ? Clock::now() + load_interval + (4 * survey_cost) : Clock::time_point::max();
    for (Clock::duration look_cost{}; Clock::now() < next_survey;) {
      board_->show_life();
      tell_obstacles();
      // Looking costs more as the queue grows, and a moment matters less as the wait does.
      const Clock::duration wanted_nap = std::max(100 * look_cost, (Clock::now() - started_) / 100);
      const std::chrono::duration<double> nap = std::clamp<Clock::duration>(wanted_nap, 20ms, 200ms);
      std::this_thread::sleep_for(std::min(nap, time_left()));
      check_interruption();

      const Clock::time_point began = Clock::now();
      Standings standings = look(rule);
      look_cost = Clock::now() - began;
      if (standings != standings_) {
        standings_ = std::move(standings);
        const Report report = rule.choose(standings_);
        if (report.placement) return;
        obstacles_ = selection::obstacles_in(report);
      }
      check_deadline();
    }
  }

  // Free memory changes all the time, which is no news. Nor is each turn of a long queue.
  void tell_obstacles() {
    std::vector<Problem> news = obstacles_;
    for (Problem& problem : news) {
      if (problem.reason == Reason::insufficient_memory) problem.detail.clear();
    }
    if (news == told_ || (!told_.empty() && Clock::now() - told_at_ < 1s + (told_at_ - started_))) return;
    told_ = std::move(news);
    told_at_ = Clock::now();
    base::log("waiting: " + describe(obstacles_));
    if (options_.on_wait) options_.on_wait(describe(obstacles_));
  }

  std::chrono::duration<double> time_left() const {
    return std::chrono::duration<double>(options_.wait.count) - (Clock::now() - started_);
  }

  void check_deadline() const {
    if (time_left() <= 0s) give_up(options_.wait.count > 0 ? fmt::format("after {:g} s, ", options_.wait.count) : "");
  }

  void check_interruption() const {
    if (options_.keep_waiting && !options_.keep_waiting()) give_up("the wait was called off while ");
  }

  [[noreturn]] void give_up(const std::string& preamble) const {
    const std::string need = request_.count > 1 ? fmt::format(" ({} GPUs are needed)", request_.count) : "";
    const Problem& first = obstacles_.at(0);
    throw Error(first.reason, preamble + describe(obstacles_) + need, preamble.empty() ? first.remedy : "");
  }

  const Request& request_;
  const LeaseOptions& options_;
  const discovery::Settings settings_ = discovery::checked_settings();
  const Clock::time_point started_ = Clock::now();

  std::unique_ptr<LeaseBoard> board_;
  Standings standings_;
  bool count_claims_ = false;
  bool was_queueing_ = false;
  std::vector<Problem> obstacles_;
  std::vector<Problem> told_;
  Clock::time_point told_at_;
};

}  // namespace

struct Lease::Hold {
  std::unique_ptr<LeaseBoard> board;
  std::shared_ptr<int> taken_by = thread_token();
};

Lease::Lease(Placement placement, std::unique_ptr<Hold> hold)
    : placement_(std::move(placement)), hold_(std::move(hold)) {}
Lease::Lease(Lease&& other) noexcept = default;
Lease& Lease::operator=(Lease&& other) noexcept = default;
Lease::~Lease() = default;

bool Lease::held() const { return hold_ && hold_->board->is_open(); }

void Lease::release() noexcept { hold_.reset(); }

std::map<std::string, std::string> Lease::environment() const {
  auto variables = child_environment(placement_);
  if (held()) variables[discovery::lineage_variable] = hold_->board->lineage();
  return variables;
}

void Lease::hold_across_exec() {
  try {
    if (held()) hold_->board->hold_across_exec();
  } catch (const std::system_error& error) {
    throw Error(Reason::out_of_memory, "no process could be started to keep the lease: " + error.code().message(),
                "raise the limits on processes and open files (ulimit -u, ulimit -n)");
  }
}

Lease lease(const Request& request, const LeaseOptions& options) {
  if (!(options.wait.count >= 0)) {
    throw Error(Reason::invalid_argument, fmt::format("the wait is {} s", options.wait.count), "give 0 or more");
  }
  Applicant applicant(request, options);
  Placement placement;
  try {
    placement = applicant.acquire();
  } catch (const base::LockFailure& error) {
    throw discovery::unusable_lock_folder(error);
  }
  auto board = applicant.take_board();
  const auto obstacles = selection::obstacles_in({.placement = {}, .error = {}, .skipped = placement.skipped});
  if (placement.device.is_cpu() && !placement.degraded() && !obstacles.empty()) {
    placement.notes.push_back("using the CPU: " + describe(obstacles));
  }
  base::log(placement.summary());
  return {std::move(placement), board ? std::make_unique<Lease::Hold>(Lease::Hold{std::move(board)}) : nullptr};
}

}  // namespace anydev
