#include "discovery/lease_board.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>

#include <anydev/device/lease.hpp>

#include "base/process.hpp"
#include "base/text.hpp"
#include "discovery/merge.hpp"

namespace anydev {
namespace discovery {
namespace {

using base::Span;
using namespace std::chrono_literals;

// Every build on a machine must agree on this layout. A mark's number has a zone (2 bits), and then
//   signs:         ticket (36), process id (25)
//   holds, queues: hash of the card (24), ticket (36), and a bit that a claim covers too once it has succeeded.
// A ticket is the time since boot in steps of 4 ms, so one look at the start of a queue finds those who came earlier.
enum class Zone : std::uint8_t { signs, holds, queues };
constexpr unsigned zone_shift = 61;
constexpr unsigned card_shift = 37;
constexpr unsigned process_bits = 25;
constexpr std::uint64_t ticket_count = std::uint64_t{1} << 36U;
constexpr std::uint64_t card_count = (std::uint64_t{1} << 24U) - 1;

constexpr std::string_view note_prefix = "anydev-lease-";
constexpr auto longest_silence = 10s;
constexpr int most_draws = 100'000;

std::string folder_path() {
  const char* setting = std::getenv("ANYDEV_LOCK_DIR");
  const std::string path(base::trim(setting != nullptr ? setting : ""));
  if (path.empty()) return base::machine_wide_folder;
  if (path.size() >= base::longest_path) {
    throw Error(Reason::invalid_argument,
                fmt::format("ANYDEV_LOCK_DIR is too long: a path has under {} bytes", base::longest_path),
                "correct it or unset it");
  }
  if (path.starts_with('/')) return std::filesystem::path(path).lexically_normal();
  throw Error(Reason::invalid_argument, fmt::format("ANYDEV_LOCK_DIR={} is not a full path", base::quote(path)),
              "start it with /, so that every job means the same folder");
}

// What is the same under every mask and through every API. Slices of a card share its address.
std::string identity_of(const DeviceInfo& card) {
  if (!card.pci.empty() && !is_mig_slice(card)) return card.pci;
  return !card.uuid.empty() ? card.uuid : card.routes.at(0).device.to_string();
}

constexpr std::uint64_t start_of(Zone zone) { return static_cast<std::uint64_t>(zone) << zone_shift; }

Span row_of(Zone zone, std::string_view key) {
  std::uint64_t hash = 0xCBF29CE484222325U;  // FNV-1a, since std::hash differs between libraries.
  for (const char byte : key) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3U;
  const std::uint64_t start = start_of(zone) + (hash % card_count << card_shift);
  return {start, start + (2 * ticket_count)};
}

Span holds_of(const DeviceInfo& card) { return row_of(Zone::holds, identity_of(card)); }
Span claim_in(Span row, std::uint64_t ticket) { return {row.start + (2 * ticket), row.start + (2 * ticket) + 1}; }
Span hold_in(Span row, std::uint64_t ticket) { return {row.start + (2 * ticket), row.start + (2 * ticket) + 2}; }
bool is_hold(Span mark) { return mark.end - mark.start > 1; }
std::uint64_t ticket_of(Span mark) { return mark.start / 2 % ticket_count; }
Span signs_of(std::uint64_t ticket) { return {ticket << process_bits, (ticket + 1) << process_bits}; }
std::string note_of(std::uint64_t ticket) { return fmt::format("{}{:x}", note_prefix, ticket); }

std::string join_tickets(const std::vector<std::uint64_t>& tickets) {
  std::string text;
  for (const std::uint64_t ticket : tickets) text += fmt::format("{}{:x}", text.empty() ? "" : ",", ticket);
  return text;
}

std::optional<std::uint64_t> parse_ticket(std::string_view text) {
  const auto ticket = base::parse_unsigned(text, 16);
  return ticket < ticket_count ? ticket : std::nullopt;
}

bool is_missing(const base::LockFailure& error) { return error.code() == std::errc::no_such_file_or_directory; }

}  // namespace

LeaseBoard::LeaseBoard() : folder_(folder_path(), false) {}

LeaseBoard::LeaseBoard(std::string label) : folder_(folder_path(), true), label_(std::move(label)) {
  const char* lineage = std::getenv(lineage_variable);
  for (const std::string_view text : base::split(lineage != nullptr ? lineage : "", ',')) {
    if (const auto ticket = parse_ticket(text); ticket && process_of(*ticket)) ancestors_.push_back(*ticket);
  }
  remove_stale_notes();

  const auto now = static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch() / 4ms);
  for (int draw = 0; draw < most_draws && !ticket_; ++draw) {
    const std::uint64_t ticket = (now + draw) % ticket_count;
    const std::uint64_t sign = signs_of(ticket).start + base::process_id();
    folder_.mark({sign, sign + 1});
    if (process_of(ticket) || folder_.read_note(note_of(ticket))) {
      folder_.unmark(signs_of(ticket));
    } else {
      ticket_ = ticket;
    }
  }
  if (!ticket_) throw base::LockFailure(std::make_error_code(std::errc::no_lock_available));
  folder_.add_note(note_of(*ticket_), label_);
}

LeaseBoard::~LeaseBoard() {
  if (ticket_ && is_open()) folder_.remove_note(note_of(*ticket_));
}

// Those of holders that were killed.
void LeaseBoard::remove_stale_notes() const {
  for (const std::string& name : folder_.names()) {
    const auto ticket = name.starts_with(note_prefix) ? parse_ticket(name.substr(note_prefix.size())) : std::nullopt;
    if (ticket && !process_of(*ticket)) folder_.remove_note(name);
  }
}

std::optional<std::uint32_t> LeaseBoard::process_of(std::uint64_t ticket) const {
  std::optional<std::uint32_t> process;
  folder_.visit_marks(signs_of(ticket), [&](Span sign) {
    process = static_cast<std::uint32_t>(sign.start - signs_of(ticket).start);
    return true;
  });
  return process;
}

Holder LeaseBoard::holder_of(std::uint64_t ticket) const {
  const auto note = folder_.read_note(note_of(ticket));
  if (!note) return {process_of(ticket), {}, {}, {}};
  std::string& user = user_names_[note->owner];
  if (user.empty()) user = base::user_name(note->owner);
  return {process_of(ticket), user, base::printable(note->text), note->written};
}

std::vector<Holder> LeaseBoard::holders(const DeviceInfo& card) const {
  std::vector<std::uint64_t> tickets;
  folder_.visit_marks(holds_of(card), [&](Span mark) {
    if (is_hold(mark)) tickets.push_back(ticket_of(mark));
    return false;
  });
  std::ranges::sort(tickets);
  std::vector<Holder> found(tickets.size());
  std::ranges::transform(tickets, found.begin(), [&](std::uint64_t ticket) { return holder_of(ticket); });
  return found;
}

// Those under one lease have a queue of their own: whoever waits outside is waiting for them to finish.
Span LeaseBoard::queue_of(const DeviceInfo& card) const {
  return row_of(Zone::queues, join_tickets(ancestors_) + " " + identity_of(card));
}

Standing LeaseBoard::standing(const DeviceInfo& card, bool count_claims) const {
  Standing standing;
  folder_.visit_marks(holds_of(card), [&](Span mark) {
    if (std::ranges::contains(ancestors_, ticket_of(mark))) {
      standing.inherited = true;
    } else if (count_claims || is_hold(mark)) {
      standing.holder = holder_of(ticket_of(mark));
    }
    return standing.holder.has_value();
  });
  if (standing.holder) return standing;

  const Span queue = queue_of(card);
  const auto lately = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now() - longest_silence);
  folder_.visit_marks({queue.start, claim_in(queue, ticket_.value()).start}, [&](Span mark) {
    Holder waiter = holder_of(ticket_of(mark));
    if (std::exchange(waiter.since, {}) >= lately) standing.waiter = std::move(waiter);
    return standing.waiter.has_value();
  });
  return standing;
}

// Each marks first and looks second, so of two rivals at least one sees the other.
bool LeaseBoard::claim(const Cards& cards) {
  bool contested = false;
  for (const DeviceInfo* card : cards) folder_.mark(claim_in(holds_of(*card), ticket_.value()));
  for (const DeviceInfo* card : cards) {
    folder_.visit_marks(holds_of(*card), [&](Span mark) {
      contested = contested || !std::ranges::contains(ancestors_, ticket_of(mark));
      return contested;
    });
  }
  if (contested) {
    folder_.unmark({start_of(Zone::holds), start_of(Zone::queues)});
    return false;
  }
  show_life();
  for (const DeviceInfo* card : cards) folder_.mark(hold_in(holds_of(*card), *ticket_));
  queue_for({});
  return true;
}

// Only the gaps are cleared, so that a place which is kept is never seen to be empty.
void LeaseBoard::queue_for(const Cards& cards) {
  std::vector<Span> places;
  for (const DeviceInfo* card : cards) places.push_back(claim_in(queue_of(*card), ticket_.value()));
  std::ranges::sort(places, {}, &Span::start);
  std::uint64_t cleared = start_of(Zone::queues);
  for (const Span place : places) {
    if (cleared < place.start) folder_.unmark({cleared, place.start});
    folder_.mark(place);
    cleared = place.end;
  }
  folder_.unmark({cleared, start_of(Zone::queues) + start_of(Zone::holds)});
}

void LeaseBoard::show_life() const {
  const std::string note = note_of(ticket_.value());
  if (!folder_.touch_note(note)) folder_.add_note(note, label_);
}

std::string LeaseBoard::lineage() const {
  std::vector<std::uint64_t> tickets = ancestors_;
  tickets.push_back(ticket_.value());
  return join_tickets(tickets);
}

void LeaseBoard::hold_across_exec() { folder_.hold_across_exec(note_of(ticket_.value()), signs_of(*ticket_)); }

Error unusable_lock_folder(const base::LockFailure& error) {
  const std::error_code code = error.code();
  const std::string detail = fmt::format("leases cannot be kept in {}: {}", base::quote(folder_path()), code.message());
  // Another folder would not help, and would hide this one's leases.
  if (code == std::errc::too_many_files_open || code == std::errc::too_many_files_open_in_system) {
    return {Reason::out_of_memory, detail, "close some files, or raise the limit (ulimit -n)"};
  }
  return {Reason::permission_denied, detail,
          "set ANYDEV_LOCK_DIR to a folder on this machine that all its users can read and write"};
}

std::string label_for(const std::vector<std::string>& command) {
  std::string label = std::filesystem::path(command.at(0)).filename();
  const bool has_script = command.size() > 1 && !command[1].empty() && !command[1].starts_with('-') &&
                          command[1].find_first_of("=:@") == std::string::npos;
  return has_script ? label + " " + std::filesystem::path(command[1]).filename().string() : label;
}

void add_holders(Inventory& inventory) {
  try {
    for (DeviceInfo& card : inventory.devices) card.holders = holders(card);
  } catch (const Error& error) {
    if (error.reason() == Reason::invalid_argument) throw;
    inventory.notes.emplace_back(error.what());
  }
}

}  // namespace discovery

std::vector<Holder> holders(const DeviceInfo& card) {
  try {
    return card.is_gpu() ? discovery::LeaseBoard().holders(card) : std::vector<Holder>();
  } catch (const base::LockFailure& error) {
    if (discovery::is_missing(error)) return {};
    throw discovery::unusable_lock_folder(error);
  }
}

std::string to_string(const Holder& holder) {
  std::string process = holder.pid > 0U ? fmt::format("process {}", *holder.pid) : "an unknown process";
  if (holder.user.empty()) return process;
  return fmt::format("{} ({}{}{})", process, holder.user, holder.command.empty() ? "" : ": ", holder.command);
}

}  // namespace anydev
