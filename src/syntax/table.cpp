#include "syntax/table.h"

#include <algorithm>
#include <numeric>

#include "job/indices.h"
#include "syntax/text.h"
#include "syntax/width.h"

namespace gpuq {
namespace {

constexpr std::size_t column_gap = 2;

}  // namespace

std::string format_table(const std::vector<std::string>& headings, const std::vector<Row>& rows) {
  auto columns = std::max<std::size_t>(headings.size(), 1);
  for (const auto& row : rows) columns = std::max(columns, row.size());
  CellGrid table(columns);
  const auto add_row = [&](const Row& row) {
    for (std::size_t at = 0; at < columns; ++at) table.add(at < row.size() ? row[at] : "");
  };
  Row top;
  for (const auto& heading : headings) top.emplace_back(heading, Colour::Bold);
  if (!top.empty()) add_row(top);
  std::ranges::for_each(rows, add_row);
  return table.text(numbers_below(table.rows()), numbers_below(columns));
}

void CellGrid::add(const Cell& cell) {
  auto width = cell.text.size();
  if (std::ranges::all_of(cell.text, [](char letter) { return is_plain_ascii(letter); })) {
    texts_ += cell.text;
  } else {
    const auto safe = printable(cell.text);
    texts_ += safe;
    width = width_of(safe);
  }
  cells_.push_back({texts_.size(), width, static_cast<std::uint64_t>(cell.colour)});
}

std::string CellGrid::text(std::span<const int> rows, std::span<const int> columns) const {
  const auto cells_of = [&](int row) { return cells_.begin() + static_cast<std::ptrdiff_t>(row * columns_); };
  std::vector<std::size_t> widths(columns_);
  for (const int row : rows) {
    const auto cells = cells_of(row);
    for (const int column : columns)
      widths[column] = std::max<std::size_t>(widths[column], cells[column].width);
  }
  const auto line_width = std::accumulate(widths.begin(), widths.end(), columns.size() * column_gap);
  std::string table;
  table.reserve(rows.size() * line_width);
  std::string painted;
  for (const int row : rows) {
    // Cells are copied over blanks, which is quicker than adding the blanks after each.
    auto at = table.size();
    table.append(line_width, ' ');
    const auto cells = cells_of(row);
    for (const int column : columns) {
      const auto cell = cells + column;
      const std::size_t start = cell == cells_.begin() ? 0 : cell[-1].end;
      std::string_view text(&texts_[start], cell->end - start);
      if (const auto colour = static_cast<Colour>(cell->colour);
          colour != Colour::Plain && is_painted(colour))
        text = painted = paint(text, colour);
      if (text.size() > cell->width) table.append(text.size() - cell->width, ' ');
      at += text.copy(&table[at], text.size()) + widths[column] - cell->width + column_gap;
    }
    table.resize(table.find_last_not_of(' ') + 1);
    table += '\n';
  }
  return table;
}

}  // namespace gpuq
