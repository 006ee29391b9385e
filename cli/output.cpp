#include "output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "base/process.hpp"
#include "base/text.hpp"
#include "commands.hpp"

namespace anydev::cli {
namespace {

constexpr std::size_t line_width = 100;
constexpr std::size_t gap = 2;
constexpr std::size_t narrowest_wrap = 20;
constexpr std::size_t widest_fixed = 34;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; }

std::size_t width_of(std::string_view text) { return std::count_if(text.begin(), text.end(), starts_character); }

// Breaks at blanks, and inside a word only if it is longer than a line.
std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  while (true) {
    std::size_t end = 0;
    for (std::size_t seen = 0; end < text.size() && (!starts_character(text[end]) || seen++ < width);) ++end;
    if (end == text.size()) break;
    const std::size_t blank = text.rfind(' ', end);
    if (blank != std::string_view::npos && blank > 0) end = blank;
    lines.emplace_back(text.substr(0, end));
    text = base::trim(text.substr(end));
  }
  lines.emplace_back(text);
  return lines;
}

std::string styled(const std::string& text, Style style, std::FILE* stream) {
  const char* no_color = std::getenv("NO_COLOR");
  const bool coloured = (no_color == nullptr || *no_color == '\0') && base::is_terminal(stream);
  constexpr std::array codes{0, 1, 2, 32, 33, 31};
  if (!coloured || style == Style::plain) return text;
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(style)), text);
}

}  // namespace

void Table::add(std::vector<Cell> row) {
  for (Cell& cell : row) cell.text = base::printable(cell.text);
  rows_.push_back(std::move(row));
}

std::vector<std::size_t> Table::column_widths() const {
  std::vector<std::size_t> widths(wrapping_ + 1);
  for (const auto& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(row[column].text));
    }
  }
  std::size_t others = indent_;
  for (std::size_t column = 0; column < widths.size(); ++column) {
    if (column == wrapping_) continue;
    widths[column] = std::min(widths[column], widest_fixed);
    others += widths[column] + gap;
  }
  widths[wrapping_] = std::min(widths[wrapping_], line_width - std::min(others, line_width - narrowest_wrap));
  return widths;
}

void Table::print(std::FILE* stream) const {
  const auto widths = column_widths();
  for (const auto& row : rows_) {
    std::vector<std::string> lines;
    std::vector<std::size_t> filled;
    std::size_t start = indent_;
    for (std::size_t column = 0; column < row.size(); start += widths[column++] + gap) {
      if (row[column].text.empty()) continue;
      const auto pieces = wrap(row[column].text, widths[column]);
      lines.resize(std::max(lines.size(), pieces.size()));
      filled.resize(lines.size());
      for (std::size_t line = 0; line < pieces.size(); ++line) {
        lines[line] += std::string(start - filled[line], ' ') + styled(pieces[line], row[column].style, stream);
        filled[line] = start + width_of(pieces[line]);
      }
    }
    for (const std::string& line : lines) print_line(line, stream);
  }
}

void add_problem(Table& table, const Problem& problem) {
  const Style text = problem.blocks_gpu ? Style::plain : Style::dim;
  table.add({{problem.subject, text},
             {std::string(to_string(problem.reason)), problem.blocks_gpu ? Style::warning : Style::dim},
             {problem.detail, text}});
  if (problem.blocks_gpu && !problem.remedy.empty()) table.add({{}, {}, {"fix: " + problem.remedy, Style::bold}});
}

void print_line(std::string_view text, std::FILE* stream) {
  if (stream != stdout) std::fflush(stdout);
  std::fputs((std::string(text) + "\n").c_str(), stream);
}

void print_section(const std::string& title, const Table& table, std::FILE* stream) {
  if (table.empty()) return;
  print_line("\n" + styled(title, Style::bold, stream), stream);
  table.print(stream);
}

void print_note(std::string_view text) { print_line("anydev: " + base::printable(text), stderr); }

int report_error(const Error& error) {
  print_note(fmt::format("{}: {}", to_string(error.reason()), error.what()));
  return error.reason() == Reason::invalid_argument ? status_bad_usage : status_no_device;
}

}  // namespace anydev::cli
