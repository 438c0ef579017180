#pragma once

// Undoes what editors, word processors and web pages do to plain text.

#include <string>
#include <string_view>

namespace gpuq {

// Drops a byte-order mark and ends lines with LF alone. Fails, naming `source`, on binary or UTF-16 text.
std::string unix_text(std::string_view text, std::string_view source);

// Gives typographic dashes, quotes and spaces their ASCII form. Each dash becomes one hyphen.
std::string plain_punctuation(std::string_view text);

}  // namespace gpuq
