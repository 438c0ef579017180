#include "dialect/slurm/query/layout.h"

#include <endian.h>

#include <algorithm>
#include <span>

#include "dialect/slurm/query/invocation.h"
#include "syntax/amounts.h"
#include "syntax/width.h"

namespace gpuq::slurm::query {
namespace {

constexpr std::int64_t widest_column = 10'000;
constexpr std::size_t named_width = 20;
constexpr std::size_t usual_line_size = 100;

// No more than `width` characters, none of them cut in two.
std::string_view first_characters(std::string_view text, std::size_t width) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (starts_character(text[at]) && width-- == 0) return text.substr(0, at);
  }
  return text;
}

void add_fitted(std::string& line, std::string_view text, const Column& column, bool mark_cut) {
  const std::size_t length = column.width == 0 ? 0 : std::ranges::count_if(text, starts_character);
  if (length > column.width) {
    line.append(first_characters(text, column.width - (mark_cut ? 1 : 0))).append(mark_cut ? "+" : "");
  } else if (column.right) {
    line.append(column.width - length, ' ').append(text);
  } else {
    line.append(text).append(column.width - length, ' ');
  }
}

std::string without_delimiter(std::string text, std::string_view delimiter) {
  const auto escape = fmt::format("\\x{:02x}", static_cast<unsigned char>(delimiter[0]));
  for (auto at = text.find(delimiter); at != std::string::npos; at = text.find(delimiter, at + escape.size()))
    text.replace(at, 1, escape);
  return text;
}

std::size_t checked_width(std::string_view digits) {
  const auto width = to_integer(digits);
  if (!width || *width < 0 || *width > widest_column)
    fail("'{}' is not a width from 0 to {}", digits, widest_column);
  return *width;
}

// Takes "[.][WIDTH]" off the front of `text`.
Column take_width(std::string_view& text) {
  Column column{.right = text.starts_with('.')};
  if (column.right) text.remove_prefix(1);
  const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
  if (!digits.empty()) column.width = checked_width(digits);
  text.remove_prefix(digits.size());
  return column;
}

std::size_t field_lettered(char letter, const std::vector<FieldName>& names) {
  const auto found = std::ranges::find(names, letter, &FieldName::letter);
  if (found != names.end()) return found - names.begin();
  if (letter == '-')
    fail("Invalid format specification: %-. Write %10i to align left, and %.10i to align right.");
  fail("Invalid format specification: %{}. --helpformat lists the fields.", letter);
}

// A whole name wins over the first that begins so.
std::size_t field_named(std::string_view name, const std::vector<FieldName>& names) {
  auto found = std::ranges::find_if(
      names, [&](const FieldName& field) { return abbreviates(name, field.name, field.name.size()); });
  if (found == names.end())
    found =
        std::ranges::find_if(names, [&](const FieldName& field) { return abbreviates(name, field.name); });
  if (found != names.end()) return found - names.begin();
  Words known;
  for (const auto& field : names) known.emplace_back(field.name);
  fail("Invalid field requested: \"{}\".{} --helpformat lists the fields.", name, did_you_mean(name, known));
}

Layout finished(Layout layout, const std::vector<FieldName>& names) {
  for (auto& column : layout.columns) {
    column.heading = names[column.field].heading;
    if (column.suffix.find('|') != std::string::npos) layout.delimiter = "|";
  }
  return layout;
}

// Every field that has a letter, small letters first.
std::string all_letters(const std::vector<FieldName>& names) {
  std::string format;
  for (const char letter : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    if (std::ranges::count(names, letter, &FieldName::letter) > 0)
      format += fmt::format("{}%{}", format.empty() ? "" : "|", letter);
  }
  return format;
}

Column table_column(std::string_view item, const std::vector<FieldName>& names) {
  const auto mark = item.find('%');
  const auto field = field_named(item.substr(0, mark), names);
  const auto& name = names[field];
  Column column{field, std::string(name.heading.empty() ? name.name : name.heading),
                static_cast<std::size_t>(std::abs(name.width)), name.width > 0};
  if (mark != std::string_view::npos) {
    const auto width = item.substr(mark + 1);
    column.right = !width.starts_with('-');
    column.width = checked_width(width.substr(column.right ? 0 : 1));
  }
  return column;
}

}  // namespace

std::string Layout::heading() const {
  std::string text = prefix;
  std::string rule;
  for (const auto& column : columns) {
    add_fitted(text, column.heading, column, false);
    text += column.suffix;
    rule += std::string(column.width, '-') + column.suffix;
  }
  return ruled ? fmt::format("{}\n{}\n", text, rule) : text + '\n';
}

std::string Layout::line(std::vector<Value> values) const {
  std::string text;
  text.reserve(usual_line_size);
  text += prefix;
  for (auto next = values.begin(); const auto& column : columns) {
    auto& value = *next++;
    auto& cell = value.text;
    if (!std::ranges::all_of(cell, is_plain_ascii)) cell = printable(cell);
    if (value.from_user && !delimiter.empty()) cell = without_delimiter(std::move(cell), delimiter);
    if (value.is_whole && cell.size() > column.width) {
      text += cell;
    } else {
      add_fitted(text, cell, column, ruled);
    }
    text += column.suffix;
  }
  text += '\n';
  return text;
}

Layout letter_layout(std::string_view format, const std::vector<FieldName>& names) {
  const auto letters = lower_case(format) == "%all" ? all_letters(names) : std::string(format);
  const auto parts = split(letters, '%');
  if (parts.empty()) fail("the format is empty; write one such as \"%i %j\"");
  Layout layout{.prefix = std::string(parts[0])};
  for (auto part : std::span(parts).subspan(1)) {
    if (part.empty()) continue;
    auto column = take_width(part);
    if (part.empty()) fail("a % in the format '{}' has a width but no letter", format);
    column.field = field_lettered(part[0], names);
    column.suffix = part.substr(1);
    layout.columns.push_back(std::move(column));
  }
  return finished(std::move(layout), names);
}

Layout named_layout(std::string_view format, const std::vector<FieldName>& names) {
  if (lower_case(format) == "all") return letter_layout("%all", names);
  Layout layout;
  for (auto item : split(format, ',')) {
    if (trim(item).empty()) continue;
    const auto colon = item.find(':');
    const auto field = field_named(trim(item.substr(0, colon)), names);
    Column column{.width = named_width};
    if (colon != std::string_view::npos) {
      item.remove_prefix(colon + 1);
      column = take_width(item);
      column.suffix = item;
    }
    column.field = field;
    layout.columns.push_back(std::move(column));
  }
  if (layout.columns.empty()) fail("the format names no field");
  return finished(std::move(layout), names);
}

Layout table_layout(std::string_view format, const std::vector<FieldName>& names, const TableStyle& style) {
  Layout layout{.delimiter = style.delimited ? style.delimiter : "", .ruled = !style.delimited};
  for (const auto& item : comma_list(format)) {
    if (lower_case(item) != "all") {
      layout.columns.push_back(table_column(item, names));
      continue;
    }
    for (const auto& field : names) layout.columns.push_back(table_column(field.name, names));
  }
  if (layout.columns.empty()) fail("the format names no field");
  for (auto& column : layout.columns) {
    column.suffix = style.delimited ? style.delimiter : " ";
    if (style.delimited) column.width = 0;
  }
  if (style.delimited && !style.closed) layout.columns.back().suffix.clear();
  return layout;
}

std::vector<SortKey> sort_keys(std::string_view list, const std::vector<FieldName>& names) {
  std::vector<SortKey> keys;
  for (const auto& item : comma_list(list)) {
    const auto name = std::string_view(item).substr(std::min(item.find_first_not_of("+-"), item.size()));
    keys.push_back({name.size() == 1 ? field_lettered(name[0], names) : field_named(name, names),
                    item.starts_with('-')});
  }
  return keys;
}

void add_to_sort_key(std::string& key, const Value& value, bool descending) {
  const auto start = static_cast<std::ptrdiff_t>(key.size());
  const auto rank = htobe64(static_cast<std::uint64_t>(value.rank) ^ (std::uint64_t{1} << 63));
  key.append(reinterpret_cast<const char*>(&rank), sizeof rank).append(value.text) += '\0';
  if (descending) std::transform(key.begin() + start, key.end(), key.begin() + start, std::bit_not<>());
}

std::string describe_fields(const std::vector<FieldName>& names) {
  std::string text;
  for (const auto& field : names)
    text += fmt::format("{:2}  {}\n", field.letter != 0 ? fmt::format("%{}", field.letter) : "", field.name);
  return text;
}

}  // namespace gpuq::slurm::query
