#pragma once

// HTML is built from patterns that are literals in the source. Every string put into one is escaped, so a
// job's name or a line of a log cannot become markup by an oversight.

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace gpuq::html {

class Markup {
 public:
  Markup() = default;

  template <typename... Values>
  Markup(fmt::format_string<std::conditional_t<std::is_arithmetic_v<Values>, Values, std::string>...> pattern,
         const Values&... values)
      : source_(fmt::format(pattern, inert(values)...)) {}

  // For the style sheet, whose braces would all need doubling in a pattern.
  template <std::size_t size>
  static Markup verbatim(const char (&literal)[size]) {  // NOLINT(modernize-avoid-c-arrays)
    Markup markup;
    markup.source_ = literal;
    return markup;
  }

  Markup& operator+=(const Markup& more);
  bool empty() const { return source_.empty(); }
  const std::string& source() const { return source_; }

 private:
  static std::string inert(const Markup& markup) { return markup.source_; }
  static std::string inert(std::string_view text);
  static std::string inert(const std::string& text) { return inert(std::string_view(text)); }
  static std::string inert(const char* text) { return inert(std::string_view(text)); }
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  static Number inert(Number number) {
    return number;
  }

  std::string source_;
};

// A sentence of gpuq's own, in which `backquotes` mark code.
Markup prose(std::string_view text);

}  // namespace gpuq::html
