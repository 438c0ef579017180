#pragma once

// The listing that -o asks for: -o "jobid:8 stat name:-20 delimiter='|'".

#include <functional>
#include <span>

#include "dialect/lsf/query/invocation.h"

namespace gpuq::lsf::query {

inline constexpr int max_column_width = 4096;

struct FieldName {
  std::string_view spellings;  // With blanks between. The first is the heading.
  std::size_t usual_width;     // What "name:" asks for.
};

// The options that shape any listing.
struct Shape {
  std::optional<std::string> format{};
  bool json = false;
  bool no_header = false;
  bool wide = false;

  Switches switches();

  // Fails on options that do not go together.
  void check(bool long_form) const;
};

class CustomListing {
 public:
  // `shape` has a format.
  CustomListing(std::string_view command, const Shape& shape, std::span<const FieldName> fields);

  // `value_of` is given a field's place among `fields`. An empty value is one that is not known.
  void add(const std::function<std::string(std::size_t)>& value_of);

  // In JSON, a job that was named and not found has a record too.
  void add_missing(const std::string& id, const std::string& complaint);

  void print() const;

 private:
  struct Column {
    std::size_t field = 0;
    std::string heading{};
    std::size_t width = 0;  // 0 for whatever the value needs.
    bool right_aligned = false;
  };

  void add_columns(std::string_view item, std::span<const FieldName> fields);
  std::string line_of(const Words& values) const;

  std::string_view command_;
  const Shape& shape_;
  std::vector<Column> columns_;
  std::string delimiter_ = " ";
  Words entries_;  // Lines, or records of JSON.
};

}  // namespace gpuq::lsf::query
