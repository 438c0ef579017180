#include "md/lammps_words.h"

#include <algorithm>

#include "md/command.h"
#include "md/phrases.h"
#include "md/trial_files.h"
#include "os/environment.h"
#include "syntax/amounts.h"

namespace gpuq::md::lammps {
namespace {

constexpr std::string_view triple_quote = R"(""")";

// Of the quoted text or `$( )` that starts here, or else 1. One that is not closed runs to the end.
std::size_t unit_length(std::string_view text) {
  if (text.starts_with("$(")) {
    int depth = 0;
    for (std::size_t at = 1; at < text.size(); ++at) {
      depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
      if (depth == 0) return at + 1;
    }
    return text.size();
  }
  if (text[0] != '"' && text[0] != '\'') return 1;
  const auto quote = text.substr(0, text.starts_with(triple_quote) ? 3 : 1);
  const auto end = text.find(quote, quote.size());
  return end == std::string_view::npos ? text.size() : end + quote.size();
}

bool has_odd_triple_quotes(std::string_view text) {
  bool within = false;
  for (auto at = text.find(triple_quote); at != std::string_view::npos; at = text.find(triple_quote, at + 3))
    within = !within;
  return within;
}

std::string_view before_comment(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size() && text[at] != '#') at += unit_length(text.substr(at));
  return trim(text.substr(0, at));
}

struct Reference {
  std::string_view name{};
  std::size_t length = 0;
};

// "${name}" or "$n", at the start. Its length is 0 if there is none.
Reference reference_at(std::string_view text) {
  if (text.size() < 2 || text[0] != '$' || text[1] == '(') return {};
  if (text[1] != '{') return {text.substr(1, 1), 2};
  const auto end = text.find_first_of("$}", 2);
  return end == std::string_view::npos || text[end] == '$' ? Reference{}
                                                           : Reference{text.substr(2, end - 2), end + 1};
}

}  // namespace

std::vector<Statement> statements_in(std::string_view script) {
  std::vector<Statement> statements;
  Statement open;
  std::size_t quoted_until = 0;  // Where its text was last seen to be within triple quotes.
  int number = 0;
  auto lines = split(script, '\n');
  lines.emplace_back();
  for (auto line : lines) {
    ++number;
    if (open.text.empty()) open.line = number;
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    const bool continues = line.ends_with('&');
    open.text += line.substr(0, line.size() - (continues ? 1 : 0));
    if (continues) continue;
    if (has_odd_triple_quotes(std::string_view(open.text).substr(quoted_until)) != (quoted_until > 0)) {
      open.text += '\n';
      quoted_until = open.text.size();
      continue;
    }
    quoted_until = 0;
    if (const auto text = before_comment(open.text); !text.empty())
      statements.push_back({open.line, std::string(text)});
    open.text.clear();
  }
  return statements;
}

Words words_of(std::string_view statement) {
  check_command_size(statement);
  Words words;
  const auto is_blank = [&](std::size_t at) {
    return std::isspace(static_cast<unsigned char>(statement[at])) != 0;
  };
  for (std::size_t at = 0; at < statement.size(); ++at) {
    const auto start = at;
    // A quote counts only at the start of a word.
    while (at < statement.size() && !is_blank(at))
      at += at == start || statement[at] == '$' ? unit_length(statement.substr(at)) : 1;
    if (at > start) words.emplace_back(statement.substr(start, at - start));
  }
  return words;
}

std::string unquoted(std::string_view word) {
  const std::size_t marks = word.starts_with(triple_quote) ? 3 : 1;
  const bool quoted =
      word.size() >= 2 * marks && (word[0] == '"' || word[0] == '\'') && word.back() == word[0];
  return std::string(quoted ? word.substr(marks, word.size() - 2 * marks) : word);
}

Variables::Variable Variables::defined_by(const Words& words, bool certain) const {
  const auto& style = words[2];
  Words values;
  std::ranges::transform(words.begin() + 3, words.end(), std::back_inserter(values), unquoted);
  if (style == "getenv" && !values.empty()) values = {os::variable(values[0].c_str()).value_or("")};
  const auto is = [&](Flags styles) { return is_among(style, styles) && !values.empty(); };
  Variable variable{.harmless = style != "file",
                    .sticks = certain && is({"index", "loop", "world", "universe"})};
  if (is({"index", "string", "getenv", "world", "universe"})) {
    variable.first = with_first_values(values[0]);
    variable.constant = values.size() == 1 && !values[0].empty() && !mentions(values[0], {"$", "#"});
    variable.harmless = std::ranges::none_of(values, [&](const std::string& value) {
      return value.starts_with('.') || mentions(value, {"/", " ", "\t", "~"}) || might_hide_path(value);
    });
  } else if (is({"equal", "internal"})) {
    variable.first = to_integer(values[0]) ? values[0] : "";
  } else if (is({"format"})) {
    variable.harmless = !values.back().starts_with('.') && !mentions(values.back(), {"/", " ", "~", "$"});
  } else if (is({"loop"}) && values.back() != "pad") {
    variable.first = values.size() > 1 ? values[0] : "1";
  }
  return variable;
}

void Variables::define(const Words& words, bool certain) {
  if (words.size() < 3) return;
  const auto earlier = variables_.find(words[1]);
  const bool is_new = earlier == variables_.end();
  if (words[2] == "delete") {
    if (certain)
      variables_.erase(words[1]);
    else if (!is_new)
      earlier->second.sticks = false;
    return;
  }
  if (!is_new && earlier->second.sticks) return;

  auto variable = defined_by(words, certain);
  if (!certain && !is_new) {
    variable = {.harmless = variable.harmless && earlier->second.harmless};
  }
  variables_[words[1]] = variable;
}

std::string Variables::substitute(std::string_view text, bool constants_only) const {
  std::string result;
  while (!text.empty()) {
    const auto [name, length] = reference_at(text);
    const auto found = variables_.find(name);
    const bool known = length > 0 && found != variables_.end() && !found->second.first.empty() &&
                       (found->second.constant || !constants_only);
    const auto unit = text.substr(0, length > 0 ? length : unit_length(text));
    if (known) count_expansion(expanded_, found->second.first);
    result += known ? found->second.first : unit;
    text.remove_prefix(unit.size());
  }
  return result;
}

std::string Variables::with_constants(std::string_view statement) const {
  return substitute(statement, true);
}

std::string Variables::with_first_values(std::string_view word) const {
  return substitute(word, false);
}

bool Variables::might_hide_path(std::string_view word) const {
  for (; !word.empty(); word.remove_prefix(1)) {
    const auto found = variables_.find(reference_at(word).name);
    if (found != variables_.end() && !found->second.harmless) return true;
  }
  return false;
}

}  // namespace gpuq::md::lammps
