#pragma once

// Left-aligned columns, two blanks apart, for standard output.

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "syntax/terminal.h"

namespace gpuq {

struct Cell {
  Cell(std::string content, Colour shade = Colour::Plain) : text(std::move(content)), colour(shade) {}
  Cell(const char* content) : Cell(std::string(content)) {}
  std::string text;
  Colour colour;
};
using Row = std::vector<Cell>;

// Under `headings`, if there are any.
std::string format_table(const std::vector<std::string>& headings, const std::vector<Row>& rows);

// For a long list: its cells share one buffer, and what is shown is chosen at the end.
class CellGrid {
 public:
  explicit CellGrid(std::size_t columns) : columns_(columns) {}

  // Row after row, from the left.
  void add(const Cell& cell);
  int rows() const { return static_cast<int>(cells_.size() / columns_); }

  // Those rows and columns, by their numbers from 0, in the order given.
  std::string text(std::span<const int> rows, std::span<const int> columns) const;

 private:
  // One word, since getting memory is a good part of a long list's time.
  struct Entry {
    std::uint64_t end : 36;  // In `texts_`.
    std::uint64_t width : 24;
    std::uint64_t colour : 4;
  };

  std::size_t columns_;
  std::deque<Entry> cells_;
  std::string texts_;
};

}  // namespace gpuq
