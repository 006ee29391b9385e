#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include <anydev/device/info.hpp>

namespace anydev::cli {

enum class Style : std::uint8_t { plain, bold, dim, good, warning, bad };

struct Cell {
  std::string text;
  Style style = Style::plain;
};

/// Columns that fit 100 characters: the cells of one column wrap as far as needed.
class Table {
 public:
  explicit Table(std::size_t wrapping_column, std::size_t indent = 0) : wrapping_(wrapping_column), indent_(indent) {}

  /// Any bytes may be given: they are shown as plain text.
  void add(std::vector<Cell> row);
  bool empty() const { return rows_.empty(); }
  /// In colour if the stream is a terminal and `NO_COLOR` is not set.
  void print(std::FILE* stream = stdout) const;

 private:
  std::vector<std::size_t> column_widths() const;

  std::size_t wrapping_;
  std::size_t indent_;
  std::vector<std::vector<Cell>> rows_;
};

/// Adds subject, reason and detail to a table whose third column wraps; then the remedy, if anything is lost.
void add_problem(Table& table, const Problem& problem);

void print_line(std::string_view text, std::FILE* stream = stdout);
/// A blank line and the title, then the table; nothing if it is empty.
void print_section(const std::string& title, const Table& table, std::FILE* stream = stdout);
/// To standard error, as one line of plain text.
void print_note(std::string_view text);
/// Prints it, and returns the exit status for it.
int report_error(const Error& error);

}  // namespace anydev::cli
