#include "syntax/toml.h"

#include <fmt/format.h>

#include <algorithm>

#include "syntax/pasted.h"
#include "syntax/toml_library.h"

namespace gpuq {
namespace {

// toml++ limits the nesting of brackets but not of dotted keys, whose depth could exhaust the stack.
constexpr std::ptrdiff_t max_toml_dots = 2048;

std::string canonical_key(std::string_view key) {
  auto canonical = lower_case(key);
  std::ranges::replace(canonical, '-', '_');
  return canonical;
}

// What follows a straight quote is left alone: inside a string, a dash or a curly quote may be meant.
std::string plain_toml(std::string_view text, std::string_view source) {
  std::string plain;
  std::ptrdiff_t dots = 0;
  for (const auto line : split(text, '\n')) {
    const auto quote = std::min(line.find_first_of("\"'"), line.size());
    plain += fmt::format("{}{}\n", plain_punctuation(line.substr(0, quote)), line.substr(quote));
    if (!trim(line).starts_with('#')) dots += std::ranges::count(line, '.');
  }
  if (dots > max_toml_dots) fail("{} is nested too deeply: it has more than {} dots", source, max_toml_dots);
  return plain;
}

std::string_view hint_for_toml_line(std::string_view line) {
  if (plain_punctuation(line) != line) return " Retype the line's curly quotes, dashes or special spaces.";
  const bool unquoted = line.find('=') != std::string_view::npos && line.find('"') == std::string_view::npos;
  return unquoted ? " Text, sizes and durations need quotes, as in \"16G\"; a switch is true or false." : "";
}

}  // namespace

struct TomlValue::Node {
  std::shared_ptr<const toml::table> document;
  const toml::node* value;
  std::string key;
};

TomlValue::TomlValue(Node node) : node_(std::make_shared<const Node>(std::move(node))) {}

TomlValue TomlValue::parse(std::string_view text, std::string_view source) {
  if (text.size() > max_toml_size) fail("{} is larger than the limit of {} bytes", source, max_toml_size);
  const auto plain = plain_toml(unix_text(text, source), source);
  try {
    const auto document = std::make_shared<const toml::table>(toml::parse(plain, source));
    return TomlValue({document, document.get(), ""});
  } catch (const toml::parse_error& error) {
    const auto lines = split(plain, '\n');
    const std::size_t line = error.source().begin.line;
    fail("{}:{}: {}.{}", source, line, error.description(),
         line - 1 < lines.size() ? hint_for_toml_line(lines[line - 1]) : "");
  }
}

void TomlValue::allow_only(const Words& keys) const {
  Words seen;
  for (const auto& [written, value] : entries()) {
    const auto key = canonical_key(written);
    if (std::ranges::find(keys, key) == keys.end()) {
      const auto hint = did_you_mean(key, keys);
      value.refuse("unknown key." +
                   (hint.empty() ? fmt::format(" The keys here are {}.", fmt::join(keys, ", ")) : hint));
    }
    if (std::ranges::find(seen, key) != seen.end()) value.refuse("this key is given twice; remove one");
    seen.push_back(key);
  }
}

std::optional<TomlValue> TomlValue::find(std::string_view key) const {
  for (const auto& [written, value] : entries()) {
    if (canonical_key(written) == key) return value;
  }
  return std::nullopt;
}

std::vector<std::pair<std::string, TomlValue>> TomlValue::entries() const {
  const auto* table = node_->value->as_table();
  if (table == nullptr) refuse(fmt::format("expected a table, which starts with a line [{}]", node_->key));
  std::vector<std::pair<std::string, TomlValue>> all;
  for (const auto& [key, value] : *table) {
    auto name = node_->key.empty() ? std::string(key.str()) : fmt::format("{}.{}", node_->key, key.str());
    all.emplace_back(key.str(), TomlValue({node_->document, &value, std::move(name)}));
  }
  std::ranges::sort(all, {},
                    [](const auto& entry) { return entry.second.node_->value->source().begin.line; });
  return all;
}

std::vector<TomlValue> TomlValue::items() const {
  if (!is_list()) return {*this};
  std::vector<TomlValue> all;
  for (const auto& item : *node_->value->as_array())
    all.push_back(TomlValue({node_->document, &item, node_->key}));
  return all;
}

bool TomlValue::is_list() const {
  return node_->value->is_array();
}

bool TomlValue::boolean() const {
  const auto value = node_->value->value_exact<bool>();
  if (!value) refuse("expected true or false, without quotes");
  return *value;
}

int TomlValue::integer(int least, int most) const {
  const auto value = node_->value->value_exact<std::int64_t>();
  if (!value || *value < least || *value > most) {
    refuse(fmt::format("expected a whole number from {} to {}{}", least, most,
                       node_->value->is_string() ? ", without quotes" : ""));
  }
  return static_cast<int>(*value);
}

std::string TomlValue::text() const {
  const auto value = node_->value->value_exact<std::string>();
  if (!value) refuse("expected text in quotes");
  if (value->find('\0') != std::string::npos) refuse("text cannot hold a null character");
  return *value;
}

std::string TomlValue::text_or_digits() const {
  const auto number = node_->value->value_exact<std::int64_t>();
  return number ? std::to_string(*number) : plain_punctuation(text());
}

void TomlValue::refuse(std::string_view complaint) const {
  const auto& place = node_->value->source();
  fail("{}:{}: {}{}{}", place.path ? *place.path : "", place.begin.line, node_->key,
       node_->key.empty() ? "" : ": ", complaint);
}

}  // namespace gpuq
