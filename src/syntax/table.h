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
  std::size_t rows() const { return cells_.size() / columns_; }

  // Those rows and columns, by their numbers from 0, in the order given.
  std::string text(std::span<const std::size_t> rows, std::span<const std::size_t> columns) const;

 private:
  struct Entry {
    std::size_t end;  // In `texts_`.
    std::uint32_t width;
    Colour colour;
  };

  std::string_view text_at(std::size_t place) const;

  std::size_t columns_;
  std::deque<Entry> cells_;
  std::string texts_;
};

}  // namespace gpuq
