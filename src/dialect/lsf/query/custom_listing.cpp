#include "dialect/lsf/query/custom_listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "dialect/lsf/query/values.h"
#include "os/error.h"
#include "os/json.h"
#include "syntax/amounts.h"
#include "syntax/pasted.h"
#include "syntax/text.h"

namespace gpuq::lsf::query {
namespace {

// The places of the fields that a name stands for.
std::vector<std::size_t> fields_named(std::string_view name, std::span<const FieldName> fields) {
  const auto wanted = lower_case(name);
  std::vector<std::size_t> places;
  Words known;
  for (std::size_t place = 0; place < fields.size(); ++place) {
    const auto spellings = split(fields[place].spellings, ' ');
    if (wanted == "all" || std::ranges::count(spellings, wanted) > 0) places.push_back(place);
    known.insert(known.end(), spellings.begin(), spellings.end());
  }
  if (places.empty()) {
    fail("<{}> in the format string is not a valid field name.{} `-o all` shows them all.", name,
         did_you_mean(wanted, known));
  }
  return places;
}

// Removes delimiter='X' from the format, and gives the X.
std::optional<std::string> take_delimiter(std::string& format) {
  constexpr std::string_view key = "delimiter=";
  const auto start = lower_case(format).find(key);
  if (start == std::string::npos) return std::nullopt;
  const auto opening = start + key.size();
  const char quote = format[opening];
  const auto closing = quote == '\'' || quote == '"' ? format.find(quote, opening + 2) : std::string::npos;
  if (closing == std::string::npos) fail("The delimiter must stand between quotes: delimiter=','");
  auto delimiter = format.substr(opening + 1, closing - opening - 1);
  format.erase(start, closing + 1 - start);
  return delimiter;
}

// In IBM's spacing, which scripts search with grep.
std::string json_member(const std::string& name, const std::string& value) {
  return fmt::format(R"(      "{}":{})", name,
                     Json(value).dump(-1, ' ', true, Json::error_handler_t::replace));
}

std::string json_record(const Words& members) {
  return fmt::format("    {{\n{}\n    }}", fmt::join(members, ",\n"));
}

}  // namespace

Switches Shape::switches() {
  return {flag("w", "cut nothing short", wide),
          setting("o", "FORMAT", "these fields: \"NAME[:[-]WIDTH]... [delimiter='X']\"", format),
          flag("json", "the fields of -o, as JSON", json),
          flag("noheader", "leave out the headings", no_header)};
}

void Shape::check(bool long_form) const {
  if (json && !format) fail("-json needs -o, to say which fields: -o all -json");
  if (long_form && format) fail("-l and -o ask for different layouts; give one of them.");
}

CustomListing::CustomListing(std::string_view command, const Shape& shape, std::span<const FieldName> fields)
    : command_(command), shape_(shape) {
  auto format = plain_punctuation(shape.format.value());
  if (auto delimiter = take_delimiter(format)) delimiter_ = std::move(*delimiter);
  std::ranges::replace_if(format, [](unsigned char letter) { return std::isspace(letter) != 0; }, ' ');
  for (const auto item : split(format, ' ')) {
    if (!item.empty()) add_columns(item, fields);
  }
  if (columns_.empty()) fail("The format string names no field. `-o all` shows them all.");
}

void CustomListing::add_columns(std::string_view item, std::span<const FieldName> fields) {
  const auto colon = item.find(':');
  const bool has_width = colon != std::string_view::npos;
  auto width_text = has_width ? item.substr(colon + 1) : "";
  const bool right_aligned = width_text.starts_with('-');
  if (right_aligned) width_text.remove_prefix(1);
  const auto width = to_integer(width_text);
  if (!width_text.empty() && (width < 0 || width > max_column_width))
    fail("<{}> in the format string needs a width from 0 to {}, and no unit.", item, max_column_width);
  for (const auto place : fields_named(item.substr(0, colon), fields)) {
    const auto usual = has_width ? fields[place].usual_width : 0;
    columns_.push_back({place, upper_case(split(fields[place].spellings, ' ').front()),
                        width ? static_cast<std::size_t>(*width) : usual, right_aligned});
  }
}

void CustomListing::add(const std::function<std::string(std::size_t)>& value_of) {
  Words values;
  for (const auto& column : columns_) {
    auto value = value_of(column.field);
    if (shape_.json) {
      value = json_member(column.heading, value);
    } else if (value.empty()) {
      value = "-";
    }
    values.push_back(std::move(value));
  }
  entries_.push_back(shape_.json ? json_record(values) : line_of(values));
}

void CustomListing::add_missing(const std::string& id, const std::string& complaint) {
  if (shape_.json)
    entries_.push_back(json_record({json_member("JOBID", id), json_member("ERROR", complaint)}));
}

std::string CustomListing::line_of(const Words& values) const {
  Words cells;
  for (const auto& column : columns_) {
    const auto& value = values[cells.size()];
    const auto kept = shape_.wide ? 0 : column.width;
    const bool keeps_tail = column.heading == "JOB_NAME" && value != column.heading;
    const auto text = keeps_tail ? tail_of(value, kept) : head_of(value, kept);
    cells.push_back(column.right_aligned ? fmt::format("{:>{}}", text, column.width)
                                         : fmt::format("{:<{}}", text, column.width));
  }
  return fmt::to_string(fmt::join(cells, delimiter_));
}

void CustomListing::print() const {
  if (shape_.json) {
    const auto counted = upper_case(command_.substr(1));  // bjobs counts JOBS.
    fmt::print("{{\n  \"COMMAND\":\"{}\",\n  \"{}\":{},\n  \"RECORDS\":[\n{}{}  ]\n}}\n", command_, counted,
               entries_.size(), fmt::join(entries_, ",\n"), entries_.empty() ? "" : "\n");
    return;
  }
  Words headings;
  for (const auto& column : columns_) headings.push_back(column.heading);
  if (!shape_.no_header && !entries_.empty()) fmt::print("{}\n", line_of(headings));
  for (const auto& line : entries_) fmt::print("{}\n", line);
}

}  // namespace gpuq::lsf::query
