#pragma once

// The columns that a printable text takes in a terminal: two for a Chinese character, none for an accent.

#include <string>
#include <string_view>

namespace gpuq {

// Of a byte of UTF-8.
inline bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) != 0x80;
}

std::size_t width_of(std::string_view text);

// The longest start of `text` that fits, which never ends within a character.
std::string_view clip_to_width(std::string_view text, std::size_t columns);

// With a question mark for each character that is not ASCII.
std::string as_ascii(std::string_view text);

}  // namespace gpuq
