#pragma once

// The format engine: which fields a listing has, how wide they are, and what stands between them.

#include <algorithm>

#include "dialect/slurm/query/fields.h"

namespace gpuq::slurm::query {

struct Column {
  std::size_t field = 0;  // Its place in the table of fields.
  std::string heading{};
  std::size_t width = 0;  // 0 for as wide as the value.
  bool right = false;
  std::string suffix{};
};

struct Layout {
  std::string prefix{};
  std::vector<Column> columns{};
  std::string delimiter{};  // What programs split a line at; it is escaped in users' text.
  bool ruled = false;       // An accounting table: dashes under the headings, and a + where a cell is cut.

  std::string heading() const;
  std::string line(const std::vector<Value>& values) const;
};

// "%.18i %9P", as squeue's and sinfo's -o take it.
Layout letter_layout(std::string_view format, const std::vector<FieldName>& names);

// "JobID:.10|,Name", as their -O takes it.
Layout named_layout(std::string_view format, const std::vector<FieldName>& names);

struct TableStyle {
  bool delimited = false;
  bool closed = false;  // The last cell has a delimiter too.
  std::string delimiter = "|";
};

// "JobID%-20,state", as sacct and sacctmgr take it. A name may be cut short.
Layout table_layout(std::string_view format, const std::vector<FieldName>& names, const TableStyle& style);

struct SortKey {
  std::size_t field = 0;
  bool descending = false;
};

// "P,t,-p": letters or names of fields.
std::vector<SortKey> sort_keys(std::string_view list, const std::vector<FieldName>& names);

// A line for each field, with its letter, for --helpformat.
std::string describe_fields(const std::vector<FieldName>& names);

// The places of the values in sorted order. Equal ones keep their own order.
std::vector<std::size_t> sorted_order(const std::vector<Value>& values, bool descending);

template <typename Row>
void sort_rows(std::vector<Row>& rows, const Fields<Row>& fields, const std::vector<SortKey>& keys) {
  // Each pass keeps the order of the last among equals, so the first key goes last.
  for (auto key = keys.rbegin(); key != keys.rend(); ++key) {
    std::vector<Value> values(rows.size());
    std::ranges::transform(rows, values.begin(), std::cref(fields[key->field].read));
    std::vector<Row> sorted;
    sorted.reserve(rows.size());
    for (const auto place : sorted_order(values, key->descending)) sorted.push_back(std::move(rows[place]));
    rows = std::move(sorted);
  }
}

template <typename Row>
std::string format_row(const Layout& layout, const Fields<Row>& fields, const Row& row) {
  std::vector<Value> values;
  values.reserve(layout.columns.size());
  for (const auto& column : layout.columns) values.push_back(fields[column.field].read(row));
  return layout.line(values);
}

}  // namespace gpuq::slurm::query
