#include "cli/top/columns.h"

#include <algorithm>
#include <utility>

#include "syntax/text.h"
#include "syntax/width.h"

namespace gpuq::cli {
namespace {

constexpr std::size_t column_gap = 2;

std::string fit_text(std::string_view text, std::size_t columns, bool unicode) {
  auto shown = unicode ? printable(text) : as_ascii(printable(text));
  if (width_of(shown) <= columns) return shown;
  if (columns == 0) return "";
  return std::string(clip_to_width(shown, columns - 1)) + (unicode ? "…" : "~");
}

struct Placed {
  std::size_t index = 0;
  std::size_t width = 0;
  int importance = 0;
};

// A column in which nothing is known goes before any other, and one with nothing in it is never shown.
std::vector<Placed> place_columns(const std::vector<Column>& columns, const std::vector<Row>& rows,
                                  std::size_t room) {
  std::vector<Placed> placed;
  std::size_t needed = 0;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    Placed column{at};
    for (const auto& row : rows) {
      column.width = std::max(column.width, width_of(row[at].text));
      if (row[at].text.find_first_not_of("- ") != std::string::npos)
        column.importance = columns[at].importance;
    }
    if (column.width == 0) continue;
    column.width = std::max(column.width, columns[at].heading.size());
    needed += column.width + column_gap;
    placed.push_back(column);
  }
  while (placed.size() > 2 && needed - column_gap > room) {
    const auto least = std::ranges::min_element(placed, {}, &Placed::importance);
    needed -= least->width + column_gap;
    placed.erase(least);
  }
  return placed;
}

}  // namespace

std::vector<Row> fit_table(const std::vector<Column>& columns, std::vector<Row> rows, const Canvas& canvas) {
  for (auto& row : rows) {
    for (std::size_t at = 0; at < columns.size(); ++at)
      row[at].text = fit_text(row[at].text, columns[at].most, canvas.unicode);
  }
  const auto placed = place_columns(columns, rows, canvas.columns);
  auto& headings = *rows.emplace(rows.begin());
  for (const auto& column : columns) headings.emplace_back(column.heading, Colour::Bold);

  for (auto& row : rows) {
    Row line;
    std::size_t blanks = 0;  // Owed before the next text, so that no line ends in them.
    for (const auto& column : placed) {
      const auto& cell = row[column.index];
      const auto padding = column.width - width_of(cell.text);
      const auto before = columns[column.index].align == Column::Align::Right ? padding : 0;
      blanks += before;
      if (!cell.text.empty())
        line.emplace_back(std::string(std::exchange(blanks, 0), ' ') + cell.text, cell.colour);
      blanks += padding - before + column_gap;
    }
    row = fit_line(line, canvas);
  }
  return rows;
}

Row fit_line(const Row& line, const Canvas& canvas) {
  Row fitted;
  auto room = canvas.columns;
  for (const auto& cell : line)
    room -= width_of(fitted.emplace_back(fit_text(cell.text, room, canvas.unicode), cell.colour).text);
  return fitted;
}

}  // namespace gpuq::cli
