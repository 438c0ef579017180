#include "md/phrases.h"

#include <algorithm>

#include "syntax/text.h"

namespace gpuq::md {

bool mentions(std::string_view text, std::initializer_list<std::string_view> any_of) {
  return std::ranges::any_of(any_of,
                             [&](auto phrase) { return text.find(phrase) != std::string_view::npos; });
}

std::vector<std::string_view> words_in(std::string_view text) {
  constexpr std::string_view gaps = " \t\r\n\"'";
  std::vector<std::string_view> words;
  for (auto start = text.find_first_not_of(gaps); start != std::string_view::npos;) {
    const auto end = text.find_first_of(gaps, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(gaps, end);
  }
  return words;
}

std::string_view rest_of_line(std::string_view text, std::string_view label) {
  const auto at = text.find(label);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + label.size());
  return trim(text.substr(0, text.find('\n')));
}

std::string_view setting_in(std::string_view text, std::string_view name) {
  std::string_view value;
  for (const auto line : split(text, '\n')) {
    auto words = words_in(line.substr(0, line.find_first_of("#;")));
    std::erase(words, "=");
    if (words.size() > 1 && words[0] == name) value = words[1];
  }
  return value;
}

}  // namespace gpuq::md
