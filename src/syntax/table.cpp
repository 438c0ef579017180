#include "syntax/table.h"

#include <algorithm>
#include <numeric>

#include "syntax/text.h"
#include "syntax/width.h"

namespace gpuq {
namespace {

constexpr std::size_t column_gap = 2;

std::vector<std::size_t> first_places(std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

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
  return table.text(first_places(table.rows()), first_places(columns));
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
  cells_.push_back({texts_.size(), static_cast<std::uint32_t>(width), cell.colour});
}

std::string_view CellGrid::text_at(std::size_t place) const {
  const auto start = place == 0 ? 0 : cells_[place - 1].end;
  return std::string_view(texts_).substr(start, cells_[place].end - start);
}

std::string CellGrid::text(std::span<const std::size_t> rows, std::span<const std::size_t> columns) const {
  std::vector<std::uint32_t> widths(columns_);
  for (const auto row : rows) {
    for (const auto column : columns)
      widths[column] = std::max(widths[column], cells_[(row * columns_) + column].width);
  }
  std::string table;
  // Exact for plain ASCII, but for the blanks at the lines' ends. Growing would take as long as filling.
  table.reserve(rows.size() * std::accumulate(widths.begin(), widths.end(), columns.size() * column_gap));
  for (const auto row : rows) {
    for (const auto column : columns) {
      const auto place = (row * columns_) + column;
      const auto& cell = cells_[place];
      if (cell.colour != Colour::Plain && is_painted(cell.colour)) {
        table += paint(text_at(place), cell.colour);
      } else {
        table += text_at(place);
      }
      table.append(widths[column] - cell.width + column_gap, ' ');
    }
    table.erase(table.find_last_not_of(' ') + 1);
    table += '\n';
  }
  return table;
}

}  // namespace gpuq
