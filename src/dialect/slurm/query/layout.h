#pragma once

// The format engine: which fields a listing has, how wide they are, and what stands between them.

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
  std::string line(std::vector<Value> values) const;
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

// Bytes that sort as such values do. A later one decides only between equals.
void add_to_sort_key(std::string& key, const Value& value, bool descending = false);

template <typename Row>
std::string sort_key(const std::vector<SortKey>& order, const Fields<Row>& fields, const Row& row) {
  constexpr std::size_t usual_size = 80;
  std::string key;
  key.reserve(usual_size);
  for (const auto& [field, descending] : order) add_to_sort_key(key, fields[field].read(row), descending);
  return key;
}

template <typename Row>
std::string format_row(const Layout& layout, const Fields<Row>& fields, const Row& row) {
  std::vector<Value> values;
  values.reserve(layout.columns.size());
  for (const auto& column : layout.columns) values.push_back(fields[column.field].read(row));
  return layout.line(std::move(values));
}

}  // namespace gpuq::slurm::query
