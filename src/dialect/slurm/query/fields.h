#pragma once

// A table of the things that a command can print of a row, by their names in its format options.

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuq::slurm::query {

struct Value {
  Value(std::string content = "") : text(std::move(content)) {}
  Value(const char* content) : text(content) {}
  Value(std::string_view content) : text(content) {}
  Value(std::integral auto number) : text(std::to_string(number)), rank(static_cast<std::int64_t>(number)) {}
  Value(std::string content, std::int64_t order) : text(std::move(content)), rank(order) {}

  std::string text;
  std::int64_t rank = 0;   // Sorts before the text does.
  bool from_user = false;  // It may hold anything, a delimiter included.
  bool is_whole = false;   // It overflows a narrow column, since cutting it would change its meaning.
};

inline Value users_text(std::string text) {
  Value value(std::move(text));
  value.from_user = true;
  return value;
}

struct FieldName {
  std::string_view name;
  char letter = 0;  // For a % format.
  std::string_view heading{};
  int width = 0;  // In an accounting table, where a negative one aligns to the left.
};

template <typename Row>
struct Field {
  FieldName name;
  std::function<Value(const Row&)> read;
};

template <typename Row>
using Fields = std::vector<Field<Row>>;

// For what is the same in every row, because gpuq has no such thing.
struct Always {
  std::string_view text;

  Value operator()(const auto& /*row*/) const { return text; }
};

template <typename Row>
std::vector<FieldName> names_of(const Fields<Row>& fields) {
  std::vector<FieldName> names;
  names.reserve(fields.size());
  for (const auto& field : fields) names.push_back(field.name);
  return names;
}

}  // namespace gpuq::slurm::query
