#include "report/table_text.h"

#include <algorithm>

#include "syntax/table.h"
#include "syntax/text.h"

namespace gpuq::report {

std::string table_text(const Table& table) {
  auto headings = table.headings;
  for (auto& heading : headings) heading = upper_case(heading);
  std::vector<Row> rows;
  rows.reserve(table.rows.size());
  for (const auto& cells : table.rows) rows.emplace_back(cells.begin(), cells.end());
  return format_table(headings, rows);
}

}  // namespace gpuq::report
