#pragma once

// What the small languages of -R, -gpu and -w have in common: words, symbols, and refusals that show the
// place.

#include <string>
#include <string_view>

#include "os/error.h"
#include "syntax/text.h"

namespace gpuq::lsf {

inline constexpr int max_nesting = 32;

// A piece of the text, and where it begins.
struct Token {
  std::string text{};
  std::size_t place = 0;
};

// Blanks between tokens are passed over, and pasted punctuation is read as plain.
class Scanner {
 public:
  // `heading` opens every refusal.
  Scanner(std::string_view text, std::string_view heading);

  std::size_t place() const { return place_; }
  bool done() const { return place_ == text_.size(); }
  bool sees(std::string_view symbol) const { return rest().starts_with(symbol); }
  std::string_view rest() const { return std::string_view(text_).substr(place_); }
  std::string_view since(std::size_t start) const;

  bool take(std::string_view symbol);
  void expect(std::string_view symbol);

  // Takes the bracket that matches the one at `opened`.
  void close(std::size_t opened);

  // Letters, digits and '_', in lower case. Empty if there are none.
  Token take_name();

  // Up to a blank or one of `stops`, or else what is between quotes.
  Token take_word(std::string_view stops);

  // Gives the depth inside the bracket or '!' just taken.
  int deeper(int depth) const;

  [[noreturn]] void refuse(std::size_t place, std::string_view cause) const;

  // Says that `what` should stand at the present place.
  [[noreturn]] void miss(std::string_view what) const;

  // Refuses a token that is none of `known`.
  void check_known(const Token& token, const Words& known, std::string_view what) const;

  // What `parse` makes of the token's text. If it fails, that is told as a fault at the token.
  template <typename Parse>
  auto read(const Token& token, Parse parse) const {
    try {
      return parse(token.text);
    } catch (const Error& error) {
      refuse(token.place, error.what());
    }
  }

 private:
  Token advance(std::size_t count);

  std::string text_;
  std::string_view heading_;
  std::size_t place_ = 0;
};

}  // namespace gpuq::lsf
