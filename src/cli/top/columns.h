#pragma once

#include <string>
#include <vector>

#include "syntax/table.h"

namespace gpuq::cli {

// What a terminal can show.
struct Canvas {
  std::size_t columns = std::string::npos;
  std::size_t rows = std::string::npos;
  bool unicode = false;
};

struct Column {
  enum class Align { Left, Right };

  std::string heading;
  int importance;  // Where there is no room for all, the lowest goes first.
  Align align = Align::Left;
  std::size_t most = std::string::npos;  // Longer text is cut.
};

// A line for the headings and one for each row, each of which fits. Rows have a cell for every column.
std::vector<Row> fit_table(const std::vector<Column>& columns, std::vector<Row> rows, const Canvas& canvas);

// Printable, and cut to the canvas's width.
Row fit_line(const Row& line, const Canvas& canvas);

}  // namespace gpuq::cli
