#include "syntax/directives.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "os/error.h"
#include "syntax/pasted_words.h"

namespace gpuq {
namespace {

std::vector<Line> filled_lines(std::string_view script) {
  std::vector<Line> lines;
  for (std::size_t start = 0, number = 1; start < script.size(); ++start, ++number) {
    if (script[start] == '\n') continue;
    lines.push_back({number, script.substr(start, script.find('\n', start) - start)});
    start += lines.back().text.size();
  }
  return lines;
}

// The word that ends a here-document that this line opens; empty if it opens none.
std::string_view here_document_end(std::string_view line) {
  const auto arrows = line.find("<<");
  if (arrows == std::string_view::npos || trim(line).starts_with('#')) return {};
  line.remove_prefix(std::min(line.find_first_not_of("- \t'\"\\", arrows + 2), line.size()));
  return line.substr(0, line.find_first_of(" \t'\"<>|;&)"));
}

bool starts_with_padding(std::string_view text) {
  if (text.empty()) return false;
  const auto character = take_character(text);
  return character.is_blank() || character.meant == 0;
}

std::string_view without_padding(std::string_view text) {
  while (starts_with_padding(text)) take_character(text);
  return text;
}

// Takes the text up to the quote that matches `opening`, and that quote.
std::string take_quoted(std::string_view& text, const Character& opening) {
  std::string quoted;
  while (!text.empty()) {
    const auto character = take_character(text);
    const bool ends_word = text.empty() || starts_with_padding(text);
    const bool is_inner = character.is_lookalike() && !ends_word;
    if (character.meant == opening.meant && !is_inner) return quoted;
    quoted += character.meant == ' ' ? " " : character.written;
  }
  fail("a quotation mark ({}) is never closed", opening.written);
}

}  // namespace

std::vector<Line> own_lines(std::string_view script) {
  auto all = filled_lines(script);
  if (script.find("<<") == std::string_view::npos) return all;
  // `1 << n` looks like a here-document too, but no later line ends it.
  std::unordered_map<std::string_view, std::size_t> last_seen;
  for (std::size_t at = 0; at < all.size(); ++at) last_seen[trim(all[at].text)] = at;
  std::vector<Line> lines;
  for (std::size_t at = 0; at < all.size(); ++at) {
    lines.push_back(all[at]);
    const auto end = here_document_end(all[at].text);
    if (end.empty() || last_seen[end] <= at) continue;
    do ++at;
    while (trim(all[at].text) != end);
  }
  return lines;
}

std::optional<std::string_view> after_marker(std::string_view line, std::string_view marker) {
  if (line.size() < marker.size() + 2) return std::nullopt;
  line = without_padding(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = without_padding(line.substr(1));
  if (lower_case(line.substr(0, marker.size())) != lower_case(marker)) return std::nullopt;
  const auto options = without_padding(line.substr(marker.size()));
  auto probe = options;
  if (probe.empty() || take_character(probe).meant != '-') return std::nullopt;
  return options;
}

DirectiveWords split_directive(std::string_view text, Comments comments) {
  if (text.size() > max_directive_size)
    fail("the line is longer than the limit of {} bytes", max_directive_size);
  DirectiveWords result;
  std::optional<std::string> word;
  const auto append = [&](std::string_view more) { (word ? *word : word.emplace()) += more; };
  const auto end_word = [&] {
    if (word) result.words.push_back(*std::exchange(word, std::nullopt));
  };
  while (!text.empty()) {
    const auto character = take_character(text);
    if (character.meant == '#' && (!word || comments == Comments::Anywhere)) break;
    const bool is_apostrophe = character.written == "\u2019" && word && !word->ends_with('=');
    if (character.is_blank()) {
      end_word();
    } else if (character.is_quote() && !is_apostrophe) {
      append(take_quoted(text, character));
    } else if (character.meant == '\\' && text.starts_with('#')) {
      append(take_character(text).written);
    } else if (character.meant != 0) {
      append(character.written);
      continue;
    }
    result.repaired |= character.is_lookalike();
  }
  end_word();
  return result;
}

}  // namespace gpuq
