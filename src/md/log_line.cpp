#include "md/log_line.h"

#include <algorithm>
#include <charconv>

#include "syntax/text.h"

namespace gpuq::md {
namespace {

// Takes the first word off the text.
std::string_view take_word(std::string_view& text) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  const auto* begin = std::ranges::find_if_not(text, is_blank);
  const auto* end = std::find_if(begin, text.end(), is_blank);
  text = {end, text.end()};
  return {begin, end};
}

template <typename Number>
std::optional<Number> leading_number(std::string_view text, Number most) {
  const auto word = take_word(text);
  Number number{};
  if (std::from_chars(word.begin(), word.end(), number).ec != std::errc{}) return std::nullopt;
  return number >= 0 && number <= most ? std::optional(number) : std::nullopt;
}

}  // namespace

bool Line::starts_any(Markers markers) const {
  return std::ranges::any_of(markers, [&](auto marker) { return starts(marker); });
}

bool Line::has_any(Markers markers) const {
  return std::ranges::any_of(markers, [&](auto marker) { return has(marker); });
}

std::string_view Line::after(std::string_view marker) const {
  const auto at = text.find(marker);
  return at == std::string_view::npos ? std::string_view() : trim(text.substr(at + marker.size()));
}

std::string_view Line::word_before(std::string_view marker) const {
  if (!has(marker)) return {};
  const auto before = up_to(text, marker);
  return before.substr(before.rfind(' ') + 1);
}

Quote Line::quote() const {
  return {.file = std::string(file), .line = number, .text = excerpt(text)};
}

std::string_view word_at(std::string_view text, std::size_t index) {
  for (; index > 0; --index) take_word(text);
  return take_word(text);
}

std::size_t count_words(std::string_view text) {
  std::size_t count = 0;
  while (!take_word(text).empty()) ++count;
  return count;
}

std::string_view up_to(std::string_view text, std::string_view marker) {
  return trim(text.substr(0, text.find(marker)));
}

std::optional<double> real_in(std::string_view text) {
  const auto number = leading_number(text, 1e12);
  return number > 0.0 && number < 1e-12 ? std::nullopt : number;
}

std::optional<std::int64_t> whole_in(std::string_view text) {
  return leading_number(text, max_steps);
}

std::optional<int> count_in(std::string_view text) {
  return leading_number(text, 1'000'000);
}

bool holds_nan(std::string_view text) {
  if (std::ranges::none_of(text, [](char letter) { return letter == 'n' || letter == 'N'; })) return false;
  for (auto word = take_word(text); !word.empty(); word = take_word(text)) {
    if (word.starts_with('-')) word.remove_prefix(1);
    if (word.size() == 3 && (lower_case(word) == "nan" || lower_case(word) == "inf")) return true;
  }
  return false;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 300;
  return text.size() <= longest ? std::string(text) : std::string(text.substr(0, longest)) + "...";
}

}  // namespace gpuq::md
