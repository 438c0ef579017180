#include "dialect/lsf/scanner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "syntax/pasted.h"
#include "syntax/text.h"

namespace gpuq::lsf {
namespace {

constexpr std::size_t context_width = 50;

// The text round the place, and a mark under it. Each byte takes one column, so that the two line up.
std::string marked(std::string_view text, std::size_t place) {
  const auto start = place - std::min(place, context_width);
  auto excerpt = fmt::format("{}{}", start > 0 ? "..." : "", text.substr(start, 2 * context_width));
  const auto column = place - start + (start > 0 ? 3 : 0);
  if (start + 2 * context_width < text.size()) excerpt += "...";
  std::ranges::replace_if(excerpt, [](unsigned char letter) { return std::isprint(letter) == 0; }, '?');
  return fmt::format("  {}\n  {}^", excerpt, std::string(column, ' '));
}

}  // namespace

Scanner::Scanner(std::string_view text, std::string_view heading)
    : text_(plain_punctuation(text)), heading_(heading) {
  std::ranges::replace_if(text_, [](unsigned char letter) { return std::isspace(letter) != 0; }, ' ');
  advance(0);
}

std::string_view Scanner::since(std::size_t start) const {
  return trim(std::string_view(text_).substr(start, place_ - start));
}

Token Scanner::advance(std::size_t count) {
  Token token{std::string(rest().substr(0, count)), place_};
  place_ = std::min(text_.find_first_not_of(' ', place_ + token.text.size()), text_.size());
  return token;
}

bool Scanner::take(std::string_view symbol) {
  if (!sees(symbol)) return false;
  advance(symbol.size());
  return true;
}

void Scanner::expect(std::string_view symbol) {
  if (!take(symbol)) miss(fmt::format("'{}'", symbol));
}

void Scanner::close(std::size_t opened) {
  constexpr std::string_view pairs = "()[]{}";
  if (done()) refuse(opened, fmt::format("this '{}' is never closed", text_[opened]));
  expect(pairs.substr(pairs.find(text_[opened]) + 1, 1));
}

Token Scanner::take_name() {
  const auto left = rest();
  const auto* end = std::ranges::find_if(left, [](char letter) { return !is_alnum_or("_", letter); });
  auto name = advance(end - left.begin());
  name.text = lower_case(name.text);
  return name;
}

Token Scanner::take_word(std::string_view stops) {
  if (!sees("'") && !sees("\"")) return advance(rest().find_first_of(fmt::format(" {}", stops)));
  const auto end = rest().find(rest().front(), 1);
  if (end == std::string_view::npos) refuse(place_, "this quotation mark is never closed");
  const auto quoted = advance(end + 1);
  return {quoted.text.substr(1, end - 1), quoted.place};
}

int Scanner::deeper(int depth) const {
  if (depth >= max_nesting)
    refuse(place_, fmt::format("it is nested more deeply than the limit of {}", max_nesting));
  return depth + 1;
}

void Scanner::refuse(std::size_t place, std::string_view cause) const {
  fail("{}: {}\n{}", heading_, cause, marked(text_, place));
}

void Scanner::miss(std::string_view what) const {
  refuse(place_, fmt::format("expected {} {}", what, done() ? "at the end" : "here"));
}

void Scanner::check_known(const Token& token, const Words& known, std::string_view what) const {
  if (std::ranges::count(known, lower_case(token.text)) > 0) return;
  const auto guess = did_you_mean(token.text, known);
  refuse(token.place,
         fmt::format("'{}' is not {}.{}", token.text.substr(0, context_width), what,
                     guess.empty() ? fmt::format(" Use one of {}", fmt::join(known, ", ")) : guess));
}

}  // namespace gpuq::lsf
