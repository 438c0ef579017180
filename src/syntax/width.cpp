#include "syntax/width.h"

#include <algorithm>
#include <clocale>
#include <cwchar>

namespace gpuq {
namespace {

std::string_view first_character(std::string_view text) {
  return {text.begin(), std::find_if(text.begin() + 1, text.end(), starts_character)};
}

// The C library knows widths only within a UTF-8 locale, which the program as a whole does not enter.
std::size_t character_width(std::string_view character) {
  if (character.size() == 1) return 1;
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t usual = uselocale(unicode);
  wchar_t wide = 0;
  std::mbstate_t state{};
  const bool is_valid = std::mbrtowc(&wide, character.data(), character.size(), &state) == character.size();
  const int width = is_valid ? wcwidth(wide) : -1;
  uselocale(usual);
  return width < 0 ? 1 : width;
}

}  // namespace

std::size_t width_of(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text.size();
  std::size_t width = 0;
  while (!text.empty()) {
    const auto character = first_character(text);
    width += character_width(character);
    text.remove_prefix(character.size());
  }
  return width;
}

std::string_view clip_to_width(std::string_view text, std::size_t columns) {
  std::size_t end = 0;
  for (std::size_t width = 0; end < text.size();) {
    const auto character = first_character(text.substr(end));
    width += character_width(character);
    if (width > columns) break;
    end += character.size();
  }
  return text.substr(0, end);
}

std::string as_ascii(std::string_view text) {
  std::string ascii;
  while (!text.empty()) {
    ascii += static_cast<unsigned char>(text[0]) < 0x80 ? text[0] : '?';
    text.remove_prefix(first_character(text).size());
  }
  return ascii;
}

}  // namespace gpuq
