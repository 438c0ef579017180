#include "syntax/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <numeric>
#include <utility>

namespace gpuq {
namespace {

// U+202A to U+202E and U+2066 to U+2069, with which a name could make the rest of its line read backwards.
bool turns_direction(std::string_view character) {
  if (character.size() != 3) return false;
  const unsigned char last = character[2];
  return (character.starts_with("\xE2\x80") && last >= 0xAA && last <= 0xAE) ||
         (character.starts_with("\xE2\x81") && last >= 0xA6 && last <= 0xA9);
}

// The length of the character at the front of `text` if it is well-formed and no control, else 0.
std::size_t printable_length(std::string_view text) {
  const unsigned char lead = text[0];
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  const std::size_t length = std::countl_one(lead);
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
  }
  const bool c1_control = lead == 0xC2 && static_cast<unsigned char>(text[1]) < 0xA0;
  return c1_control || turns_direction(text.substr(0, length)) ? 0 : length;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at <= to.size(); ++at) {
      const auto best = std::min({row[at] + 1, row[at - 1] + 1, diagonal + (letter == to[at - 1] ? 0 : 1)});
      diagonal = std::exchange(row[at], best);
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return upper;
}

std::string capitalised(std::string text) {
  return text.replace(0, 1, upper_case(text.substr(0, 1)));
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_alnum_or(std::string_view punctuation, char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
         punctuation.find(letter) != std::string_view::npos;
}

bool is_plain_name(std::string_view name, std::string_view punctuation) {
  return !name.empty() &&
         std::ranges::all_of(name, [&](char letter) { return is_alnum_or(punctuation, letter); });
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const auto end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string printable(std::string_view text) {
  std::string safe(text.begin(), std::ranges::find_if_not(text, is_plain_ascii));
  text.remove_prefix(safe.size());
  while (!text.empty()) {
    const auto length = printable_length(text);
    if (length > 0) {
      safe += text.substr(0, length);
    } else {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return safe;
}

std::string shell_quote(std::string_view word) {
  if (is_plain_name(word, "%+,-./:=@_")) return std::string(word);
  return fmt::format("'{}'", fmt::join(split(word, '\''), "'\\''"));
}

std::string shell_join(const Words& words) {
  std::string line;
  for (const auto& word : words) line += (line.empty() ? "" : " ") + shell_quote(word);
  return line;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string did_you_mean(std::string_view word, const Words& known) {
  const auto typed = lower_case(word.substr(0, 64));
  const auto distance = [&](const std::string& name) { return edit_distance(typed, lower_case(name)); };
  const auto closest = std::ranges::min_element(known, {}, distance);
  if (closest == known.end() || distance(*closest) > std::min<std::size_t>(3, (typed.size() + 2) / 3))
    return "";
  return fmt::format(" Did you mean '{}'?", *closest);
}

}  // namespace gpuq
